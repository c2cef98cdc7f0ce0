//! Tracy zones, which leave no code behind without the `tracy` feature.

/// Times the rest of the enclosing block, if the game has started Tracy's client.
macro_rules! zone {
    ($name:literal) => {
        #[cfg(feature = "tracy")]
        let _zone = tracy_client::Client::running()
            .map(|client| client.span(tracy_client::span_location!($name), 0));
    };
}

pub(crate) use zone;
