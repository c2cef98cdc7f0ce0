//! Filters, or bone masks: which tracks an overlay may affect, and how much.
//!
//! Stacked filters give weights that no single stored mask expresses. So tracks are sorted into
//! *classes* that every filter treats alike, and a weight at run time is one number for each class.

stored! {
    /// The filters of an archive and all its graphs. If there are none, every list is empty.
    #[derive(Default)]
    pub struct Filters {
        /// The filters, each with weights for every class.
        pub filters: Vec<Filter>,
        /// The class of each joint.
        pub joints: Vec<u16>,
        /// The class of each morph target.
        pub morphs: Vec<u16>,
        /// The class of each component of each property. A rotation's components share one class.
        pub properties: Vec<[u16; 4]>,
        /// For each of the archive's names, the class of the events that have that name as their
        /// target.
        pub targets: Vec<u16>,
    }

    /// What an overlay of weight *a* does to each class. The numbers are from 0 to 1.
    pub struct Filter {
        /// For each class, the overlay's weight is *a* times this number.
        pub overlay: Vec<f32>,
        /// For each class, an overlay that blends takes *a* times this number from its base's
        /// weight.
        pub base: Vec<f32>,
    }
}

impl Filters {
    /// How many classes have a joint, a morph target or a property. They come first, and the rest have
    /// only events.
    pub fn shown_classes(&self) -> usize {
        let all = self.joints.iter().chain(&self.morphs).chain(self.properties.as_flattened());
        all.max().map_or(0, |&last| usize::from(last) + 1)
    }

    /// How many of a filter's first classes it takes to cover every joint.
    pub fn joint_classes(&self) -> usize {
        self.joints.iter().max().map_or(0, |&last| usize::from(last) + 1)
    }

    /// How many classes there are.
    pub fn classes(&self) -> usize {
        self.filters.first().map_or(0, |filter| filter.overlay.len())
    }
}
