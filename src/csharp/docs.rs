//! What people wrote about a declaration: doc comments, `[Description]` and `[Display]`.

use super::*;
use crate::model::is_garbled;

const MAX_INHERITED_DOCS: u32 = 16;
const ENTITIES: [(&str, &str); 6] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&nbsp;", " "),
    ("&amp;", "&"),
];

impl Index {
    pub fn type_summary(&self, ty: TypeId) -> Option<String> {
        for class in self.class_chain(ty) {
            let mut comments = self[class].sites.iter().filter_map(|&s| self.comment(s));
            let comment = comments.next()?;
            if !comment.contains("<inheritdoc") {
                return summary(&comment);
            }
        }
        None
    }

    pub fn member_summary(&self, member: MemberId) -> Option<String> {
        self.inherited_summary(&self[member], 0)
    }

    /// The attribute's text and the doc comment, together.
    pub fn type_description(&self, ty: TypeId) -> Option<String> {
        let caption = self.caption(&self[ty].attributes, ty);
        both(description_or_name(&caption), self.type_summary(ty))
    }

    /// The attribute's text and the doc comment, together.
    pub fn member_description(&self, member: MemberId) -> Option<String> {
        let caption = self.caption(&self[member].attributes, self[member].owner);
        both(description_or_name(&caption), self.member_summary(member))
    }

    /// The same without the name that users see, for where that is given as a label.
    pub fn description_beside_label(&self, member: MemberId) -> Option<String> {
        let caption = self.caption(&self[member].attributes, self[member].owner);
        let described = caption.description.and_then(|text| text.neutral());
        both(described, self.member_summary(member))
    }

    fn inherited_summary(&self, member: &Member, hops: u32) -> Option<String> {
        let Some(comment) = self.comment(member.site) else {
            // A record documents its properties as parameters.
            let on_record = self.comment(self[member.owner].sites[0]);
            let on_record =
                on_record.filter(|_| matches!(member.kind, MemberKind::Positional(_)))?;
            return element(
                &on_record,
                &format!("param name=\"{}\"", member.name),
                "param",
            );
        };
        let Some((_, tag)) = comment.split_once("<inheritdoc") else {
            return summary(&comment);
        };
        let sources = match quoted_value(tag.split('>').next()?) {
            Some(cref) => self.referenced(cref, member).into_iter().collect(),
            None => self.overridden(member.id),
        };
        let sources = sources.into_iter().filter(|_| hops < MAX_INHERITED_DOCS);
        let own = element(&comment, "summary", "summary");
        own.or_else(|| {
            sources
                .into_iter()
                .find_map(|id| self.inherited_summary(&self[id], hops + 1))
        })
    }

    fn referenced(&self, cref: &str, from: &Member) -> Option<MemberId> {
        let (owner, name) = match cref.rsplit_once('.') {
            Some((owner, name)) => (self.resolve_name(owner, from.site.scope), name),
            None => (self[from.owner].own_type(), cref),
        };
        self.find_value(&owner, name).map(|(member, _)| member)
    }

    /// The doc comment before a declaration, without its comment marks.
    fn comment(&self, site: Site) -> Option<String> {
        let file = self.file(site.scope);
        let at = (file.docs.binary_search_by_key(&site.offset, |doc| doc.0)).ok()?;
        let text = &file.text[file.docs[at].1.clone()];
        let is_block = text.starts_with("/**");
        let lines = text
            .lines()
            .map(str::trim)
            .filter_map(|line| match is_block {
                true => Some(line.trim_end_matches("*/").trim_start_matches(['/', '*'])),
                false => line.strip_prefix("///"),
            });
        Some(lines.collect::<Vec<_>>().join(" "))
    }
}

/// Comments are often not well-formed XML, so this reads tags loosely.
fn summary(comment: &str) -> Option<String> {
    match comment.trim_start().starts_with('<') {
        true => {
            element(comment, "summary", "summary").or_else(|| element(comment, "value", "value"))
        }
        false => one_line(&without_tags(comment.split("<remarks").next()?)),
    }
}

fn element(comment: &str, opening: &str, closing: &str) -> Option<String> {
    let (_, rest) = comment.split_once(&format!("<{opening}>"))?;
    one_line(&without_tags(rest.split(&format!("</{closing}>")).next()?))
}

fn without_tags(xml: &str) -> String {
    let xml = xml.replace("<![CDATA[", "").replace("]]>", "");
    let mut pieces = xml.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
        match piece.split_once('>').filter(|_| is_tag) {
            Some((tag, after)) => text.extend([tag_text(tag), after]),
            None => text.extend(["<", piece]),
        }
    }
    (ENTITIES.iter()).fold(text, |text, (entity, plain)| text.replace(entity, plain))
}

/// What a tag leaves behind: the simple name that it refers to, a space, or nothing.
fn tag_text(tag: &str) -> &str {
    let name = tag.trim_matches('/').split_whitespace().next();
    match (name.unwrap_or_default(), quoted_value(tag)) {
        (_, Some(link)) if tag.ends_with('/') && tag.contains("href") => link,
        (_, Some(target)) if tag.ends_with('/') => {
            let path = target.split(['(', '{', '`']).next().unwrap_or_default();
            path.rsplit(['.', ':']).next().unwrap_or_default()
        }
        ("para" | "p" | "br" | "item" | "list" | "term" | "description" | "code", _) => " ",
        _ => "",
    }
}

fn quoted_value(tag: &str) -> Option<&str> {
    tag.split(['"', '\'']).nth(1)
}

pub(super) fn one_line(text: &str) -> Option<String> {
    let words: Vec<_> = text.split_whitespace().collect();
    (!words.is_empty() && !is_garbled(text)).then(|| words.join(" "))
}

fn description_or_name(caption: &Caption) -> Option<String> {
    let mut texts = caption.description.iter().chain(&caption.name);
    texts.find_map(Text::neutral)
}

fn both(label: Option<String>, summary: Option<String>) -> Option<String> {
    match (label, summary) {
        (Some(label), Some(summary)) if !summary.to_lowercase().contains(&label.to_lowercase()) => {
            Some(format!("{}: {summary}", label.trim_end_matches('.')))
        }
        (label, summary) => summary.or(label),
    }
}
