//! What attributes say that users see: `[Display]`, `[DisplayName]`, `[Description]` and the like.

mod custom;
mod localizer;
mod resources;

use std::sync::OnceLock;

use super::docs::one_line;
use super::*;
use crate::model::{Location, words};
use crate::sources::{TextFile, TextFormat, Texts};
use localizer::Localizer;

#[derive(Default)]
pub struct TextStore {
    files: Vec<TextFile>,
    languages: Vec<String>,
    localizer: OnceLock<Option<Localizer>>,
}

impl TextStore {
    pub(super) fn new(files: Vec<TextFile>, languages: Vec<String>) -> Self {
        Self {
            files,
            languages,
            localizer: OnceLock::new(),
        }
    }
}

#[derive(Default)]
pub struct Caption<'i> {
    pub name: Option<Text<'i>>,
    pub short_name: Option<Text<'i>>,
    pub description: Option<Text<'i>>,
}

/// A text as the code gives it: written out, or as a key into files.
#[derive(Default)]
pub struct Text<'i> {
    pub key: String,
    pub files: Texts<'i>,
    /// What is shown where the files lack the key.
    written: Option<String>,
    /// The class of resources that the code says has the key.
    pub resource_class: Option<String>,
}

impl<'i> Text<'i> {
    pub fn entry(files: Texts<'i>, key: String) -> Self {
        Self {
            key,
            files,
            ..Self::default()
        }
    }

    fn written(text: String) -> Self {
        Self {
            written: Some(text),
            ..Self::default()
        }
    }

    /// In a language, or else neutral, and with its place if that is not the attribute.
    pub fn get(&self, language: Option<&str>) -> Option<(String, Option<Location>)> {
        let (text, file) = match self.files.get(&self.key, language) {
            Some((text, file)) => (text, Some(Location::file(file.path.clone()))),
            None => (
                self.written.as_deref().filter(|_| language.is_none())?,
                None,
            ),
        };
        // Tools fill a text that nobody has written yet with its key.
        let is_text = text != self.key || !is_key_like(text);
        Some((one_line(text).filter(|_| is_text)?, file))
    }

    pub fn neutral(&self) -> Option<String> {
        Some(self.get(None)?.0)
    }
}

/// Which of a caption's texts an attribute gives.
#[derive(Clone, Copy)]
enum Part {
    Name,
    Description,
}

impl Index {
    pub fn text_files(&self) -> &[TextFile] {
        &self.texts.files
    }

    pub fn texts_of(&self, format: TextFormat) -> Texts<'_> {
        let files = self.texts.files.iter();
        Texts(files.filter(|file| file.format == format).collect())
    }

    /// Those whose translations are wanted.
    pub fn languages(&self) -> &[String] {
        &self.texts.languages
    }

    /// `owner` is the type that has the attributes, on itself or on a member.
    pub fn caption<'i>(&'i self, attributes: &'i [Attribute], owner: TypeId) -> Caption<'i> {
        let (mut display, mut others) = (Caption::default(), Caption::default());
        for attribute in attributes {
            let argument = |position, name| self.attribute_text(attribute, position, name);
            let plain = |name| Some(self.plain_text(argument(Some(0), name)?, attribute, owner));
            let (part, text) = match (attribute.ty.declared(), &*attribute.name) {
                (_, "Display") if self.attribute_argument(attribute, Some(0), "").is_none() => {
                    let text = |name| self.display_text(argument(None, name)?, attribute, owner);
                    display.name = text("Name");
                    display.short_name = text("ShortName");
                    display.description = text("Description");
                    continue;
                }
                (Some(class), _) => match self.custom_part(class) {
                    Some(part) => (part, self.custom_text(class, attribute, owner)),
                    None => continue,
                },
                (None, "DisplayName" | "XafDisplayName") => (Part::Name, plain("displayName")),
                (None, "Description") => (Part::Description, plain("description")),
                (None, _) => continue,
            };
            let place = match part {
                Part::Name => &mut others.name,
                Part::Description => &mut others.description,
            };
            *place = place.take().or(text);
        }
        Caption {
            name: display.name.or(others.name),
            short_name: display.short_name,
            description: others.description.or(display.description),
        }
    }

    fn display_text(&self, text: String, attribute: &Attribute, owner: TypeId) -> Option<Text<'_>> {
        let class = self.attribute_argument(attribute, None, "ResourceType");
        match class.map(|class| &class.kind) {
            Some(ExprKind::TypeOf(class)) => Some(self.resource(class, text, attribute.code.scope)),
            None | Some(ExprKind::Literal(Constant::Null)) => {
                Some(self.plain_text(text, attribute, owner))
            }
            Some(_) => None,
        }
    }

    /// A text that names no class of resources, and may still be a key.
    fn plain_text(&self, text: String, attribute: &Attribute, owner: TypeId) -> Text<'_> {
        let is_key = is_key_like(&text) || self.is_known_key(&text, attribute.code.scope);
        Text {
            files: self.localized_texts(owner),
            written: (!is_key).then(|| text.clone()),
            key: text,
            resource_class: None,
        }
    }

    /// `PayPal` and `StateHeld` look alike, but only one of them is the key of another text.
    fn is_known_key(&self, text: &str, scope: Scope) -> bool {
        let has_it = |file: &TextFile| {
            file.format == TextFormat::Resx
                && file.language.as_ref().is_none_or(|_| file.serves("en"))
                && self.can_see_project(scope, file.project)
                && file.text(text).is_some_and(|own| own != text)
        };
        is_identifier(text) && words(text).len() > 1 && self.texts.files.iter().any(has_it)
    }
}

fn is_identifier(text: &str) -> bool {
    (text.chars()).all(|letter| letter.is_ascii_alphanumeric() || "_.:".contains(letter))
}

/// `State_Held`, `Enum:State.2` or `Order.Status`, and not `ASP.NET`, `Node.js` or `Name:`.
fn is_key_like(text: &str) -> bool {
    let text = text.trim_end_matches(['.', ':']);
    let is_name =
        |part: &str| part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase);
    let parts = Vec::from_iter(text.split(['.', ':']));
    let is_path = match parts[..] {
        [_] => false,
        [first, second] => [first, second].into_iter().all(is_name),
        _ => parts.iter().any(|part| part.len() > 2),
    };
    is_identifier(text) && text.starts_with(char::is_alphabetic) && (is_path || text.contains('_'))
}
