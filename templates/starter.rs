// A starter bot in Rust. It already plays both games, and every idea in it can be bettered. Build it with:
//
//   rustc --target wasm32-wasip1 --crate-name bot -O -C strip=debuginfo bot.rs -o bot.wasm
//
// That needs `rustup target add wasm32-wasip1`, once. In a Cargo project, serde_json can replace `View`.
// Each line of standard input is a view as JSON. Answer with one line. To log, use `eprintln!`.

use std::collections::BTreeMap;
use std::io::{stdin, BufRead};

const JOKER: i64 = 56;
const NONE: i64 = -1;

/// The view's own keys, each with the text of its value.
struct View<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> View<'a> {
    fn parse(line: &'a str) -> Self {
        let mut fields = BTreeMap::new();
        let (mut depth, mut start, mut quoted, mut escaped) = (0, 1, false, false);
        for (at, byte) in line.bytes().enumerate() {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b',' | b'}' if depth == 1 => {
                    let (key, value) = line[start..at].split_once(':').unwrap();
                    fields.insert(key.trim_matches('"'), value.trim_matches('"'));
                    start = at + 1;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
        }
        View(fields)
    }

    fn text(&self, key: &str) -> &str {
        self.0[key]
    }

    fn number(&self, key: &str) -> i64 {
        self.text(key).parse().unwrap()
    }

    /// A list of numbers, with `NONE` for null.
    fn list(&self, key: &str) -> Vec<i64> {
        let items = self.text(key).trim_matches(&['[', ']'][..]).split_terminator(',');
        items.map(|item| item.parse().unwrap_or(NONE)).collect()
    }
}

/// Seeded for each game, so that a game can be played again.
struct Dice(u64);

impl Dice {
    fn pick(&mut self, moves: &[i64]) -> i64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        moves[(self.0 >> 33) as usize % moves.len()]
    }
}

/// A move is the rank to play, from 1 (ace) to 13 (king).
fn steal_the_pile(view: &View, dice: &mut Dice) -> i64 {
    let (legal, mut wanted) = (view.list("legal"), view.list("tops"));
    wanted.remove(view.number("seat") as usize); // Idea: "piles" shows which pile is the best one to steal.
    wanted.extend(view.list("centre"));
    // Idea: "history" shows which ranks are safe on top.
    wanted.into_iter().find(|rank| legal.contains(rank)).unwrap_or_else(|| dice.pick(&legal))
}

/// What a move means depends on the phase. The aim is to win exactly as many tricks as you bid.
fn pili_pili(view: &View, dice: &mut Dice) -> i64 {
    let (legal, me) = (view.list("legal"), view.number("seat") as usize); // `legal` ascends
    match view.text("phase") {
        "bid" => {
            // With n players, about one card in n wins. Idea: "mission" may make low cards win instead.
            let weak = JOKER - JOKER / view.number("players");
            let strong = view.list("hand").into_iter().filter(|&card| card > weak).count() as i64;
            legal.into_iter().min_by_key(|bid| (bid - strong).abs()).unwrap()
        }
        // Idea: "trick" holds the cards to beat.
        "play" | "joker" if view.list("won")[me] < view.list("bids")[me] => legal[legal.len() - 1],
        "play" | "joker" => legal[0],
        _ => dice.pick(&legal), // "pass" asks for a card, and "name" for a seat
    }
}

fn main() {
    let mut dice = Dice(0);
    for line in stdin().lock().lines() {
        let line = line.unwrap();
        let view = View::parse(&line);
        if view.text("new_game") == "true" {
            dice = Dice(view.number("seed") as u64);
        }
        let play = if view.text("game") == "steal-the-pile" { steal_the_pile } else { pili_pili };
        println!("{}", play(&view, &mut dice));
    }
}
