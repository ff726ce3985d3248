//! The keys under which a framework looks up an enum's member, with no attribute to say so.

use rustc_hash::FxHashMap;

use crate::csharp::{
    ExprKind, Index, Initializer, Member, MemberKind, Text, TypeDef, TypeKind, walk,
};
use crate::sources::{TextFormat, Texts};

pub struct Conventions<'i> {
    index: &'i Index,
    packs: Texts<'i>,
    abp: Texts<'i>,
    /// The full name under which Smartstore's packs still have an enum, by its present name.
    former_names: FxHashMap<String, String>,
}

impl<'i> Conventions<'i> {
    pub fn new(index: &'i Index) -> Self {
        let packs = index.texts_of(TextFormat::Pack);
        Self {
            index,
            abp: index.texts_of(TextFormat::Abp),
            former_names: match packs.0.is_empty() {
                true => FxHashMap::default(),
                false => former_names(index),
            },
            packs,
        }
    }

    pub fn text_of(&self, member: &Member) -> Option<Text<'i>> {
        let list =
            Some(&self.index[member.owner]).filter(|_| member.kind == MemberKind::EnumMember)?;
        let first_entry = |files: &Texts<'i>, keys: &dyn Fn() -> Vec<String>| {
            let languages = || self.index.languages().iter().map(|own| Some(&**own));
            let is_there = |key: &String| {
                let mut wanted = [None].into_iter().chain(languages());
                wanted.any(|language| files.get(key, language).is_some())
            };
            let key = (!files.0.is_empty()).then(keys)?.into_iter().find(is_there);
            let faults = files.0.iter().filter_map(|file| file.fault());
            faults.for_each(|fault| self.index.warn(fault.clone()));
            Some(Text::entry(files.clone(), key?))
        };
        first_entry(&self.packs, &|| self.keys_in_packs(list, member))
            .or_else(|| first_entry(&self.abp, &|| self.keys_in_abp(list, member)))
    }

    /// nopCommerce and SmartStore.NET use the enum's full name, and Smartstore its alias or name.
    fn keys_in_packs(&self, list: &TypeDef, member: &Member) -> Vec<String> {
        let alias = list.attribute("EnumAliasName");
        let alias = alias.and_then(|alias| self.index.attribute_text(alias, Some(0), "name"));
        let short = alias.or_else(|| self.sole_name(list).map(str::to_owned));
        let former = short.as_ref().and_then(|name| self.former_names.get(name));
        let full = match list.outer {
            Some(_) => format!("{}+{}", list.qualifier(), list.name),
            None => list.full_name.clone(),
        };
        let names = [Some(&full), short.as_ref(), former].into_iter().flatten();
        Vec::from_iter(names.map(|name| format!("Enums.{name}.{}", member.name)))
    }

    /// In the order in which ABP tries them, and then as its older tutorials wrote them.
    fn keys_in_abp(&self, list: &TypeDef, member: &Member) -> Vec<String> {
        let Some(name) = self.sole_name(list) else {
            return Vec::new();
        };
        let number = self.index.member_constant(member.id);
        let number = number.and_then(|value| value.as_integer());
        let ends = Vec::from_iter(
            number
                .iter()
                .map(i128::to_string)
                .chain([member.name.to_string()]),
        );
        let starts = [
            format!("Enum:{name}."),
            format!("{name}."),
            format!("Enum:{name}:"),
        ];
        let keys =
            (starts.iter()).flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
        keys.collect()
    }

    /// The enum's simple name, unless another enum has it too and so may own the keys with that
    /// name.
    fn sole_name<'a>(&self, list: &'a TypeDef) -> Option<&'a str> {
        let mut namesakes = (self.index.types_named(&list.name).iter()).map(|&id| &self.index[id]);
        let is_rival = |ty: &TypeDef| ty.kind == TypeKind::Enum && ty.full_name != list.full_name;
        (!namesakes.any(is_rival)).then_some(&list.name)
    }
}

/// Smartstore copies the texts of its packs to new keys, by a table in its code.
fn former_names(index: &Index) -> FxHashMap<String, String> {
    let mut names = FxHashMap::default();
    let tables = index.members().filter(|m| m.name == "GetEnumNameMap");
    for code in tables.flat_map(|member| &member.code) {
        walk(&index.body(code).statements, &mut |expr| {
            let ExprKind::New(new) = &expr.kind else {
                return;
            };
            let text = |expr| Some(index.constant(expr)?.as_text()?.to_owned());
            names.extend(new.initializers.iter().filter_map(|item| match item {
                Initializer::Index(former, present) => text(present).zip(text(former)),
                _ => None,
            }));
        });
    }
    names
}
