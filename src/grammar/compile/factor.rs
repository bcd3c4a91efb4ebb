//! Rewrites the choices of a text that has many alternatives as tries, in place.

use super::choice::Choice;
use super::error::Cause;
use super::output::Output;
use super::rules::Rules;
use crate::grammar::node::{Node, RETURN};

/// With fewer forks than this, the matcher is as quick without tries.
const MANY_FORKS: usize = 32;

/// What is known of the rule that starts at a node. Lower values count its calls.
const SHARED: u8 = 2;
const INLINED: u8 = 3;

pub(super) fn is_worthwhile(output: &Output<'_>) -> bool {
    let is_fork = |raw: &_| matches!(Node::decode(raw), Node::Fork { .. });
    output.nodes().iter().filter(|raw| is_fork(raw)).count() >= MANY_FORKS
}

/// Needs a byte of scratch space for each node, as the search for left recursion has had.
pub(super) fn all_choices(
    output: &mut Output<'_>,
    rules: &Rules<'_>,
    root: u16,
) -> Result<(), Cause> {
    flatten(output, root);
    // Factoring adds nodes, which overwrite the marks, so they are read first.
    for number in 0..rules.count() {
        let body = rules.body(output, number);
        if output.split().1.get(usize::from(body)) == Some(&INLINED) {
            rules.define(output, number, 0, RETURN);
        }
    }
    for number in 0..rules.count() {
        factor(output, rules.body(output, number))?;
    }
    for index in 0..output.nodes().len() as u16 {
        if let Node::Repeat { body, .. } = output.node(index) {
            factor(output, body)?;
        }
    }
    Ok(())
}

/// Where a whole alternative is a group, or a rule that is used only there, puts its body in its
/// place. A list of words is then one choice, however the text divides it.
fn flatten(output: &mut Output<'_>, root: u16) {
    let (nodes, scratch) = output.split();
    let marks = scratch.get_mut(..nodes.len()).unwrap_or_default();
    marks.fill(0);
    let calls = nodes.iter().filter_map(|raw| match Node::decode(raw) {
        Node::Call { body, .. } => Some(body),
        _ => None,
    });
    for body in calls.chain([root, root]) {
        if let Some(mark) = marks.get_mut(usize::from(body)) {
            *mark = SHARED.min(*mark + 1);
        }
    }
    for index in 0..nodes.len() as u16 {
        if let Node::Fork { body, next } = output.node(index) {
            let (body, next) = (unwrap(output, body), unwrap(output, next));
            output.replace(index, Node::Fork { body, next });
        }
    }
}

fn unwrap(output: &mut Output<'_>, mut alternative: u16) -> u16 {
    loop {
        let body = match output.node(alternative) {
            Node::Repeat { min: 1, max: Some(1), body, next: RETURN } => body,
            Node::Call { body, next: RETURN } if body != RETURN => {
                match output.split().1.get_mut(usize::from(body)) {
                    Some(mark @ ..SHARED) => *mark = INLINED,
                    _ => return alternative,
                }
                body
            }
            _ => return alternative,
        };
        output.release(alternative);
        alternative = body;
    }
}

/// Factors the tree of forks at `top`, if there is one. What links to `top` need not change.
fn factor(output: &mut Output<'_>, top: u16) -> Result<(), Cause> {
    let mut choice: Option<Choice> = None;
    let Node::Fork { mut body, next } = output.node(top) else {
        return Ok(());
    };
    let mut rest = Some(next);
    loop {
        if let Node::Fork { body: inner, next: others } = output.node(body) {
            // The inner fork now holds what has to wait.
            match rest {
                Some(next) => output.replace(body, Node::Fork { body: others, next }),
                None => output.release(body),
            }
            (body, rest) = (inner, Some(if rest.is_some() { body } else { others }));
            continue;
        }
        match &mut choice {
            Some(choice) => choice.add(output, body)?,
            None => choice = Some(Choice { root: body }),
        }
        let Some(next) = rest.take() else { break };
        body = next;
    }
    let root = choice.map_or(RETURN, |choice| choice.root);
    match output.node(root) {
        fork @ Node::Fork { .. } => {
            output.replace(top, fork);
            output.release(root);
        }
        literal if literal.is_literal() => output.replace(top, literal),
        _ => output.replace(top, Node::Call { body: root, next: RETURN }),
    }
    Ok(())
}
