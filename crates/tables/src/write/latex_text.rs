//! Text that LaTeX prints as it stands, and how wide it will be.

/// A longer word, such as a path or a hash, may be broken.
const LONGEST_WORD: f64 = 7.0;

pub fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        '"' => "\\texttt{\\char34}".to_owned(),
        // At a row's start, these would be read as options of the rule or line break before it.
        '[' | '*' | '(' => format!("{{{letter}}}"),
        '−' => "$-$".to_owned(),
        '≥' => "$\\geq$".to_owned(),
        '–' => "--".to_owned(),
        '²' => "\\texttwosuperior{}".to_owned(),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

/// As [`escaped`], but a word that is wider than `ems` may break: after punctuation, and elsewhere if it must.
pub fn wrappable(text: &str, ems: f64) -> String {
    let piece = |piece: &str| match width(piece) > ems {
        true => Vec::from_iter(piece.chars().map(|letter| escaped(&letter.to_string()))).join("\\allowbreak{}"),
        false => escaped(piece),
    };
    let word = |word: &str| match width(word) > ems {
        true => Vec::from_iter(pieces(word).map(piece)).join("\\allowbreak{}"),
        false => escaped(word),
    };
    Vec::from_iter(text.split_whitespace().map(word)).join(" ")
}

/// The least width, in ems, at which `text` wraps without breaking an ordinary word.
pub fn unbroken_width(text: &str) -> f64 {
    let of_word = |word| match width(word) {
        whole if whole <= LONGEST_WORD => whole,
        _ => pieces(word).map(width).fold(0.0, f64::max).min(LONGEST_WORD),
    };
    text.split_whitespace().map(of_word).fold(0.0, f64::max)
}

fn pieces(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive(['-', '_', '/', '.', ','])
}

/// In ems, and no less than in Computer Modern at 8 points, which is wider than the type of IEEE's and ACM's papers.
pub fn width(text: &str) -> f64 {
    let hundredths = |letter: char| match letter {
        'i' | 'l' | '\'' | '[' | ']' | '|' => 30_u32,
        'f' | 'j' | ' ' | '-' => 36,
        'r' | 's' | 't' | '(' | ')' | 'I' => 42,
        // A space after these is wider.
        '.' | ',' | ':' | ';' | '!' => 36,
        'c' | 'e' | 'z' => 48,
        '0'..='9' | 'a' | 'g' | 'o' | '/' | '–' | '"' | '?' => 54,
        'w' => 77,
        'm' | '%' | '#' => 89,
        'M' => 98,
        'W' => 110,
        'A'..='Z' | '+' | '−' | '<' | '>' | '=' | '&' | '@' | '≥' => 84,
        _ if letter.is_ascii() => 60,
        _ => 100,
    };
    f64::from(text.chars().map(hundredths).sum::<u32>()) / 100.0
}
