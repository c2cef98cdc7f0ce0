//! Tracy zones, which leave no code behind without a Tracy feature.

/// Times the rest of the enclosing block. The viewer shows the text, if any, beside the name.
macro_rules! zone {
    ($name:literal $(, $text:expr)?) => {
        #[cfg(feature = "tracy-zones")]
        let _zone = tracy_client::Client::running()
            .map(|client| client.span(tracy_client::span_location!($name), 0));
        $(
            #[cfg(feature = "tracy-zones")]
            if let Some(zone) = &_zone {
                zone.emit_text($text);
            }
        )?
    };
}

pub(crate) use zone;
