//! Cuts a rectangle into parts of given weights, each as near to a square as it can be.

#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Rect {
    pub(super) const fn sized(width: f64, height: f64) -> Rect {
        Rect { x: 0.0, y: 0.0, width, height }
    }

    /// Its distance from each side of `outer`, as the value of the CSS property `inset`.
    pub(super) fn inset(self, outer: Rect) -> String {
        let (top, left) = ((self.y - outer.y) / outer.height, (self.x - outer.x) / outer.width);
        let (right, bottom) = (1.0 - left - self.width / outer.width, 1.0 - top - self.height / outer.height);
        [top, right, bottom, left].map(|share| format!("{:.2}%", share.abs() * 100.0)).join(" ")
    }

    /// Lays areas side by side along the shorter side, and keeps what is left.
    fn take_row(&mut self, areas: &[f64], into: &mut Vec<Rect>) {
        let depth = areas.iter().sum::<f64>() / self.width.min(self.height);
        let (mut next, is_wide) = (*self, self.width >= self.height);
        for length in areas.iter().map(|area| area / depth) {
            if is_wide {
                into.push(Rect { width: depth, height: length, ..next });
                next.y += length;
            } else {
                into.push(Rect { width: length, height: depth, ..next });
                next.x += length;
            }
        }
        if is_wide {
            (self.x, self.width) = (self.x + depth, self.width - depth);
        } else {
            (self.y, self.height) = (self.y + depth, self.height - depth);
        }
    }
}

/// A part for each weight, in order. The weights are above zero, and give the best shapes with the largest first.
pub(super) fn squarify(weights: &[usize], mut free: Rect) -> Vec<Rect> {
    let scale = free.width * free.height / weights.iter().sum::<usize>() as f64;
    let areas: Vec<f64> = weights.iter().map(|weight| *weight as f64 * scale).collect();
    let mut parts = Vec::new();
    while parts.len() < areas.len() {
        let (rest, side) = (&areas[parts.len()..], free.width.min(free.height));
        let mut count = 1;
        while count < rest.len() && worst_ratio(&rest[..=count], side) <= worst_ratio(&rest[..count], side) {
            count += 1;
        }
        free.take_row(&rest[..count], &mut parts);
    }
    parts
}

/// How far from a square the worst part of a row is.
fn worst_ratio(areas: &[f64], side: f64) -> f64 {
    let square = (areas.iter().sum::<f64>() / side).powi(2);
    areas.iter().map(|area| (area / square).max(square / area)).fold(1.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_have_their_weights_and_do_not_overlap() {
        let weights = [600, 600, 400, 300, 200, 200, 99, 1];
        let parts = squarify(&weights, Rect::sized(60.0, 40.0));
        let overlap = |a: (f64, f64), b: (f64, f64)| ((a.0 + a.1).min(b.0 + b.1) - a.0.max(b.0)).max(0.0);
        for (index, part) in parts.iter().enumerate() {
            let shared = |other: &Rect| {
                overlap((part.x, part.width), (other.x, other.width))
                    * overlap((part.y, part.height), (other.y, other.height))
            };
            assert!((shared(&Rect::sized(60.0, 40.0)) - weights[index] as f64).abs() < 1e-6);
            assert!(parts[..index].iter().all(|other| shared(other) < 1e-6));
        }
    }
}
