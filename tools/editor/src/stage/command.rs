//! What the user does to a crowd. Commands go by names, and are recorded to be given again.

use throng_cli::setting::Setting;

/// Something that the user does to every instance.
#[derive(Clone, Debug)]
pub enum Command {
    /// Sets a parameter once.
    Set(String, Setting),
    /// Sets a parameter, and keeps it from being driven at random.
    Hold(String, Setting),
    /// Lets a parameter be driven at random again.
    Release(String),
    /// Goes to a state by its path: by a route if there is one, or else at once.
    Travel(String),
    /// Plays one of the graph's montages.
    Montage(String),
    /// Swaps left and right, or stops doing so.
    Mirror(bool),
    /// Sets one of the archive's proportions.
    Proportion(String, f32),
    /// Gives each instance its own handedness, proportions, phase and pace.
    Vary,
}
