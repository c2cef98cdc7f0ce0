//! The cheapest route between every two states of a routed machine.

use pathfinding::directed::dijkstra::dijkstra_all;
use throng_formats::limits::MAX_ROUTED_STATES;

/// A transition that a travel can take, between states that are counted from the machine's first.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) cost: u128,
    pub(super) transition: u16,
    /// Whether a route may take it only to its goal, and not as a short cut to somewhere else.
    pub(super) ends_route: bool,
}

impl Link {
    /// A cost that orders routes by their declared cost, and then by their number of hops.
    fn length(&self) -> u128 {
        self.cost * MAX_ROUTED_STATES as u128 * 2 + 1
    }
}

/// For each state and each destination, the first transition on the way. Of routes that are as good
/// as each other, it is the one that starts with the earlier of `links`.
pub(super) fn first_hops(states: usize, links: &[Link]) -> Vec<Vec<Option<u16>>> {
    let mut arriving = vec![Vec::new(); states];
    links.iter().for_each(|link| arriving[link.to].push(link));

    let mut hops = vec![vec![None; states]; states];
    for goal in 0..states {
        let mut left = vec![None; states];
        let is_usable = move |link: &&Link| !link.ends_route || link.to == goal;
        let sources = |&to: &usize| {
            arriving[to].iter().copied().filter(is_usable).map(|it| (it.from, it.length()))
        };
        for (state, (_, length)) in dijkstra_all(&goal, sources) {
            left[state] = Some(length);
        }
        left[goal] = Some(0);
        for link in links.iter().filter(is_usable) {
            if left[link.to].is_some_and(|rest| left[link.from] == Some(link.length() + rest)) {
                hops[link.from][goal].get_or_insert(link.transition);
            }
        }
    }
    hops
}
