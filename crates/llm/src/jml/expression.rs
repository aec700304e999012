//! JML expressions as Java. Only JML's own operators are parsed; javac judges the rest.

use eapr_java::lexer::{Token, closing, joined, outermost};

use super::specification::QUANTIFIERS;

pub const RUNTIME: &str = "eapr.jml.Jml";
pub const RESULT: &str = "eapr$result";

/// So that no reply can exhaust the stack or, through nested copies, the memory.
const MOST_TOKENS: usize = 400;
const MOST_BYTES: usize = 50_000;
const INTEGERS: [&str; 5] = ["int", "long", "short", "byte", "char"];
const ASSIGNMENTS: [&str; 14] = ["=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", ">>>="];

type Tokens<'t, 'a> = &'t [Token<'a>];
type Java = Result<String, String>;

/// When a clause is evaluated, which settles what it may name.
#[derive(Clone, Copy, PartialEq)]
pub enum EvaluationTime {
    Entry,
    Return,
    Throw,
}

#[derive(Default)]
pub struct Translator {
    /// What to evaluate on entry. Number `n` is read from the variable `eapr$old{n}`.
    pub olds: Vec<String>,
    /// Quantified variables in scope, each with the Java that stands for it.
    bound: Vec<(String, String)>,
    /// Inside an `\old` that names a quantified variable, and so cannot be evaluated on entry.
    reads_copies: bool,
}

impl Translator {
    /// `variable` is a name that the clause declares, with its Java.
    pub fn clause(&mut self, tokens: Tokens, moment: EvaluationTime, variable: Option<(&str, String)>) -> Java {
        if tokens.len() > MOST_TOKENS {
            return Err("it is too long; split it into several clauses".into());
        }
        for token in tokens {
            match token.text {
                r"\result" if moment != EvaluationTime::Return => {
                    return Err(r"\result has a value only in `ensures`".into());
                }
                r"\old" if moment == EvaluationTime::Entry => return Err(r"\old has no meaning in `requires`".into()),
                text if ASSIGNMENTS.contains(&text) => {
                    return Err(format!("`{text}` changes a value; compare with `==`"));
                }
                _ => {}
            }
        }
        self.bound = variable.map(|(name, java)| (name.to_owned(), java)).into_iter().collect();
        self.reads_copies = false;
        self.expression(tokens)
    }

    fn expression(&mut self, tokens: Tokens) -> Java {
        let first = tokens.first().ok_or("an operand is missing")?;
        if QUANTIFIERS.contains(&first.text) {
            return self.quantifier(tokens);
        }
        // A quantifier reaches as far to the right as it can, so no operator after its start is this level's.
        let own: Vec<_> = outermost(tokens).take_while(|&at| !QUANTIFIERS.contains(&tokens[at].text)).collect();
        let find = |wanted: &[&str]| own.iter().copied().find(|&at| wanted.contains(&tokens[at].text));
        let is_wildcard = |at: usize| at > 0 && matches!(tokens[at - 1].text, "<" | ",");
        let java = if let Some(at) = find(&["?"]).filter(|&at| !is_wildcard(at)) {
            let mut open = 0;
            let colon = own.iter().copied().find(|&other| {
                open += i32::from(tokens[other].text == "?") - i32::from(tokens[other].text == ":");
                other > at && open == 0
            });
            let colon = colon.ok_or("a `?` has no `:`")?;
            let (condition, then) = (self.expression(&tokens[..at])?, self.expression(&tokens[at + 1..colon])?);
            format!("({condition} ? {then} : {})", self.expression(&tokens[colon + 1..])?)
        } else if let Some(at) = [&["<==>", "<=!=>"][..], &["==>", "<=="], &["||"], &["&&"]].into_iter().find_map(find)
        {
            let (left, right) = (self.expression(&tokens[..at])?, self.expression(&tokens[at + 1..])?);
            match tokens[at].text {
                "<==>" => format!("(!({left}) == !({right}))"),
                "<=!=>" => format!("(!({left}) != !({right}))"),
                "==>" => format!("(!({left}) || {right})"),
                "<==" => format!("({left} || !({right}))"),
                operator => format!("({left} {operator} {right})"),
            }
        } else if let links @ [_, _, ..] = &comparisons(tokens)[..] {
            let link =
                |&(low, operator, high)| Ok(format!("{} {operator} {}", self.operands(low)?, self.operands(high)?));
            links.iter().map(link).collect::<Result<Vec<_>, String>>()?.join(" && ")
        } else {
            self.operands(tokens)?
        };
        if java.len() > MOST_BYTES { Err("it nests too deeply".into()) } else { Ok(java) }
    }

    /// Tokens with no logical operator outside brackets.
    fn operands(&mut self, tokens: Tokens) -> Java {
        let (mut java, mut at) = (Vec::new(), 0);
        let inside =
            |open: usize| closing(tokens, open).map(|close| &tokens[open + 1..close]).ok_or("a bracket is not closed");
        while let Some(token) = tokens.get(at) {
            let is_member = at > 0 && matches!(tokens[at - 1].text, "." | "::");
            let mut length = 1;
            java.push(match token.text {
                "(" | "[" | "{" => {
                    let inside = inside(at)?;
                    length = inside.len() + 2;
                    let parts = if inside.first().is_some_and(|first| QUANTIFIERS.contains(&first.text)) { vec![inside] } else { split(inside, ",") };
                    let parts = parts.into_iter().filter(|part| !part.is_empty()).map(|part| self.expression(part));
                    format!("{}{}{}", token.text, parts.collect::<Result<Vec<_>, _>>()?.join(", "), tokens[at + length - 1].text)
                }
                r"\old" if tokens.get(at + 1).is_some_and(|next| next.text == "(") => {
                    let inside = inside(at + 1)?;
                    length = inside.len() + 3;
                    self.old(inside)?
                }
                r"\result" => RESULT.to_owned(),
                text if QUANTIFIERS.contains(&text) => {
                    length = tokens.len() - at;
                    self.quantifier(&tokens[at..])?
                }
                text if text.starts_with('\\') || matches!(text, ";" | ")" | "]" | "}") || text.contains('\n') => {
                    return Err(format!(r"`{text}` cannot be checked here; JML's part is \result, \old(..), \forall, \exists, \sum, ==> and <==>"));
                }
                text if is_member || !token.is_name() => text.to_owned(),
                text => match self.bound.iter().rfind(|(name, _)| name == text) {
                    Some((_, java)) => java.clone(),
                    None if self.reads_copies && is_variable(*token) => {
                        length = path_length(&tokens[at..]);
                        if length == 0 {
                            return Err(r"with a quantified variable, \old can read only arrays, collections and numbers".into());
                        }
                        let path = joined(&tokens[at..at + length]);
                        self.kept(&path, format!("{RUNTIME}.copy({path})"))
                    }
                    None => text.to_owned(),
                },
            });
            at += length;
        }
        Ok(java.join(" "))
    }

    fn old(&mut self, inside: Tokens) -> Java {
        if inside.iter().any(|token| matches!(token.text, r"\result" | r"\old")) {
            return Err(r"\old cannot hold \result or another \old".into());
        }
        self.reads_copies = inside.iter().any(|token| self.bound.iter().any(|(name, _)| name == token.text));
        let java = self.expression(inside)?;
        Ok(if std::mem::take(&mut self.reads_copies) { format!("({java})") } else { self.kept(&java, java.clone()) })
    }

    /// Reads what `on_entry` gave. `typed` is never run: it gives the result its type, unboxed if it is primitive.
    fn kept(&mut self, typed: &str, on_entry: String) -> String {
        self.olds.push(on_entry);
        format!("(false ? ({typed}) : {RUNTIME}.kept(false ? ({typed}) : null, eapr$old{}))", self.olds.len() - 1)
    }

    /// `\forall int i, j; range; body` is a loop for each variable, between the bounds that its range gives.
    fn quantifier(&mut self, tokens: Tokens) -> Java {
        let keyword = tokens[0].text;
        let shape = || format!("write it as ({keyword} int i; 0 <= i && i < n; ...), over integers");
        let own = outermost(tokens).skip(1).take_while(|&at| !QUANTIFIERS.contains(&tokens[at].text));
        let (declared, range, body) = match own.filter(|&at| tokens[at].text == ";").collect::<Vec<_>>()[..] {
            [first, second] => (&tokens[1..first], Some(&tokens[first + 1..second]), &tokens[second + 1..]),
            [first] => (&tokens[1..first], None, &tokens[first + 1..]),
            _ => return Err(shape()),
        };
        let (ty, variables) = declared.split_first().filter(|(ty, _)| INTEGERS.contains(&ty.text)).ok_or_else(shape)?;
        let single = |part: Tokens| if let [name] = part { name.is_name().then(|| name.text.to_owned()) } else { None };
        let variables: Vec<_> =
            split(variables, ",").into_iter().map(single).collect::<Option<_>>().ok_or_else(shape)?;
        let bounding = range.unwrap_or_else(|| if keyword == r"\forall" { split(body, "==>")[0] } else { body });
        let orders = orders(bounding);

        let (outer, mut loops) = (self.bound.len(), String::new());
        for (place, variable) in variables.iter().enumerate() {
            let bound = |upper| limit(&orders, variable, &variables[place..], upper, variables.len());
            let (low, high) =
                bound(false).zip(bound(true)).ok_or_else(|| format!("`{variable}` needs two bounds; {}", shape()))?;
            let (low, high, name) =
                (self.expression(low)?, self.expression(high)?, format!("eapr$each{}", self.bound.len()));
            loops += &format!("{RUNTIME}.{}((long) ({low}), (long) ({high}), {name} -> ", &keyword[1..]);
            self.bound.push((variable.clone(), format!("(({}) {name})", ty.text)));
        }
        let (range, body) = (range.map_or(Ok("true".into()), |range| self.expression(range))?, self.expression(body)?);
        self.bound.truncate(outer);
        let outside_range = [(r"\forall", "true"), (r"\exists", "false")]
            .iter()
            .find(|(word, _)| *word == keyword)
            .map_or("0", |pair| pair.1);
        Ok(format!("{loops}({range}) ? ({body}) : {outside_range}{}", ")".repeat(variables.len())))
    }
}

fn split<'t, 'a>(tokens: Tokens<'t, 'a>, separator: &str) -> Vec<Tokens<'t, 'a>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outermost(tokens).filter(|&at| tokens[at].text == separator) {
        parts.push(&tokens[start..at]);
        start = at + 1;
    }
    parts.push(&tokens[start..]);
    parts
}

/// The links of `a <= b < c`. Empty if the signs point both ways, as those of a generic type do.
fn comparisons<'t, 'a>(tokens: Tokens<'t, 'a>) -> Vec<(Tokens<'t, 'a>, &'a str, Tokens<'t, 'a>)> {
    let own = || outermost(tokens).take_while(|&at| !QUANTIFIERS.contains(&tokens[at].text));
    let signs: Vec<_> = own().filter(|&at| matches!(tokens[at].text, "<" | "<=" | ">" | ">=")).collect();
    let rises = |at: &usize| tokens[*at].text.starts_with('<');
    let may_close_generics = signs.len() > 1 && own().any(|at| tokens[at].text.starts_with(">>"));
    if (signs.iter().any(rises) && !signs.iter().all(rises))
        || may_close_generics
        || own().any(|at| matches!(tokens[at].text, "==" | "!=" | "&" | "|" | "^"))
    {
        return Vec::new();
    }
    let link = |(number, &at): (usize, &usize)| {
        let start = number.checked_sub(1).map_or(0, |before| signs[before] + 1);
        (&tokens[start..at], tokens[at].text, &tokens[at + 1..signs.get(number + 1).copied().unwrap_or(tokens.len())])
    };
    signs.iter().enumerate().map(link).collect()
}

/// Each pair of a smaller and a larger thing that `range` insists on.
fn orders<'t, 'a>(range: Tokens<'t, 'a>) -> Vec<(Tokens<'t, 'a>, Tokens<'t, 'a>)> {
    if range.first().is_some_and(|first| first.text == "(") && closing(range, 0) == Some(range.len() - 1) {
        return orders(&range[1..range.len() - 1]);
    }
    if outermost(range).any(|at| matches!(range[at].text, "||" | "==>" | "<==" | "<==>" | "<=!=>" | "?")) {
        return Vec::new();
    }
    match &split(range, "&&")[..] {
        [_] => comparisons(range)
            .into_iter()
            .map(|(a, sign, b)| if sign.starts_with('<') { (a, b) } else { (b, a) })
            .collect(),
        parts => parts.iter().flat_map(|part| orders(part)).collect(),
    }
}

/// A bound of `variable` that names none of the `unset` variables, perhaps by way of them: `i < j && j < n`.
fn limit<'t, 'a>(
    orders: &[(Tokens<'t, 'a>, Tokens<'t, 'a>)],
    variable: &str,
    unset: &[String],
    upper: bool,
    steps: usize,
) -> Option<Tokens<'t, 'a>> {
    let is_unset = |token: &Token| unset.iter().any(|name| name == token.text);
    let facing = orders.iter().map(|&(low, high)| if upper { (low, high) } else { (high, low) });
    facing.filter(|(near, _)| matches!(near, [only] if only.text == variable)).find_map(|(_, far)| match far {
        [next] if is_unset(next) && steps > 1 => limit(orders, next.text, unset, upper, steps - 1),
        _ => (!far.iter().any(is_unset)).then_some(far),
    })
}

/// By Java's conventions, it names neither a class nor a constant.
fn is_variable(token: Token) -> bool {
    const KEYWORDS: [&str; 8] = ["null", "true", "false", "new", "instanceof", "double", "float", "boolean"];
    !token.text.starts_with(char::is_uppercase) && !KEYWORDS.contains(&token.text) && !INTEGERS.contains(&token.text)
}

/// The tokens of `this.rows` in `this.rows.get(i)`.
fn path_length(tokens: Tokens) -> usize {
    let is_field = |at: usize| {
        tokens.get(at).is_some_and(|name| name.is_name()) && tokens.get(at + 1).is_none_or(|next| next.text != "(")
    };
    let names = (0..).step_by(2).take_while(|&at| is_field(at) && (at == 0 || tokens[at - 1].text == ".")).count();
    (2 * names).saturating_sub(1)
}
