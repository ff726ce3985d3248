//! ASP.NET Core can be told to take the texts of attributes for keys into a `.resx`.

use memchr::memmem::Finder;

use crate::csharp::*;
use crate::sources::Texts;

const SWITCHES: [&str; 2] = ["AddDataAnnotationsLocalization", "AddMvcLocalization"];
const PROVIDER: &str = "DataAnnotationLocalizerProvider";

/// Where the keys are looked up.
#[derive(Clone, PartialEq)]
pub enum Localizer {
    /// In the `.resx` that is named after the type with the attribute.
    OfEachType,
    OfClass(Type, Scope),
    Named(String, Scope),
}

impl Index {
    /// None where the application has no such localizer, or has several.
    pub(super) fn localized_texts(&self, owner: TypeId) -> Texts<'_> {
        let store = &self.texts;
        let find = || (!store.files.is_empty()).then(|| self.find_localizer())?;
        match store.localizer.get_or_init(find) {
            None => Texts::default(),
            Some(Localizer::OfEachType) => {
                self.resx_of(&self[owner].own_type(), self[owner].scope())
            }
            Some(Localizer::OfClass(class, scope)) => self.resx_of(class, *scope),
            Some(Localizer::Named(name, scope)) => self.resx_of_generated(name, *scope),
        }
    }

    fn find_localizer(&self) -> Option<Localizer> {
        // `mentioning` would start parallel work, which must not happen while others wait for this.
        let finder = Finder::new("Localiz");
        let speaks = |text: &str| {
            finder.find(text.as_bytes()).is_some()
                && SWITCHES.iter().chain([&PROVIDER]).any(|w| text.contains(w))
        };
        let files = Vec::from_iter(self.files.iter().map(|file| speaks(&file.text)));
        let code = self.members().flat_map(|member| &member.code);
        let (mut is_on, mut providers) = (false, Vec::new());
        for code in code.filter(|code| files[code.scope.file.0 as usize]) {
            walk(&self.body(code).statements, &mut |expr| match &expr.kind {
                ExprKind::Call(call) => is_on |= SWITCHES.contains(&&*call.name),
                ExprKind::Assign(_, place, value) if place.member_name() == Some(PROVIDER) => {
                    providers.push(self.provider(value, code.scope));
                }
                _ => {}
            });
        }
        match &providers[..] {
            [] => is_on.then_some(Localizer::OfEachType),
            [only] => only.clone(),
            _ => None,
        }
    }

    /// `(type, factory) => factory.Create(typeof(Shared))`
    fn provider(&self, lambda: &Expr, scope: Scope) -> Option<Localizer> {
        let ExprKind::Lambda(parameters, _) = &lambda.kind else {
            return None;
        };
        let mut sources = Vec::new();
        lambda.walk(&mut |expr| match &expr.kind {
            ExprKind::Call(call) if call.name == "Create" => sources.push(call.argument(0)),
            _ => {}
        });
        let [Some(source)] = sources[..] else {
            return None;
        };
        Some(match &source.kind {
            ExprKind::TypeOf(class) => Localizer::OfClass(class.clone(), scope),
            ExprKind::Local(local) if parameters.first() == Some(local) => Localizer::OfEachType,
            _ => Localizer::Named(self.constant(source)?.as_text()?.to_owned(), scope),
        })
    }
}
