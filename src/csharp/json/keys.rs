//! Which members of a class are written, and under which keys.

use super::attributes::{converter, item_converter, named, type_argument};
use super::{Casing, Contract, Converter, Serializer};
use crate::csharp::{Attribute, Index, Member, MemberKind, Type, TypeId};

pub(super) struct Key {
    pub name: String,
    pub ty: Type,
    /// What the member's attributes choose for its value, and for the items of that.
    pub converter: Option<Converter>,
    pub item_converter: Option<Converter>,
}

/// What holds for all the members of a class.
struct Rules {
    contract: Contract,
    is_opt_in: bool,
    is_data_contract: bool,
}

enum Written {
    As(String),
    Never,
    /// Under keys that are not known.
    Somehow,
}

impl Serializer {
    /// The keys, those of base classes first, and whether there may be more. `None` if none is sure.
    pub(super) fn keys(&self, index: &Index, ty: &Type) -> Option<(Vec<Key>, bool)> {
        let class = ty.declared()?;
        let rules = self.rules(index, class)?;
        let mut members = index.value_members(ty);
        members.retain(|(id, _)| !index[*id].modifiers.is_static);
        let chain = Vec::from_iter(index.class_chain(class));
        let height = |owner| chain.iter().position(|&own| own == owner);
        members.sort_by_key(|(id, _)| std::cmp::Reverse(height(index[*id].owner)));
        let (mut keys, mut is_open) = (Vec::new(), index.unresolved_base(class).is_some());
        for (id, ty) in members {
            let (member, attributes) = (&index[id], self.member_attributes(index, &index[id]));
            let written = match self.is_json_net() {
                _ if member.kind != MemberKind::Field && member.getter.is_none() => Written::Never,
                true => self.by_json_net(index, member, &attributes, &rules),
                false => self.by_system_text_json(index, member, &attributes, &rules),
            };
            match written {
                Written::Never => {}
                Written::As(name) if named(&attributes, "JsonExtensionData").is_none() => {
                    keys.push(Key {
                        name,
                        ty,
                        converter: converter(index, &attributes),
                        item_converter: item_converter(index, &attributes),
                    });
                }
                _ => is_open = true,
            }
        }
        Some((keys, is_open))
    }

    /// The key of a member that has no attribute.
    pub(super) fn plain_key(&self, name: &str) -> Option<String> {
        self.cased(self.contract(), name, None)
    }

    fn contract(&self) -> Contract {
        (self.options.contract).unwrap_or(Contract::Cased(Casing::AsWritten))
    }

    fn cased(&self, contract: Contract, own: &str, given: Option<String>) -> Option<String> {
        match (contract, given) {
            (Contract::Unknown, _) => None,
            (Contract::Cased(_), Some(given)) => Some(given),
            (Contract::Cased(casing) | Contract::AllCased(casing), given) => {
                Some(casing.apply(given.as_deref().unwrap_or(own), self.library))
            }
        }
    }

    fn rules(&self, index: &Index, class: TypeId) -> Option<Rules> {
        let mut rules = Rules {
            contract: Some(self.contract()).filter(|own| *own != Contract::Unknown)?,
            is_opt_in: false,
            is_data_contract: false,
        };
        let attributes = self.type_attributes(index, class);
        let has = |name| named(&attributes, name).is_some();
        if !self.is_json_net() {
            return (!has("JsonNamingPolicy") && !has("JsonIgnore")).then_some(rules);
        }
        if has("MetadataType") || has("TypeConverter") {
            return None;
        }
        rules.is_data_contract = has("DataContract");
        rules.is_opt_in = rules.is_data_contract;
        if let Some(object) = named(&attributes, "JsonObject") {
            let mode = index.attribute_argument(object, Some(0), "MemberSerialization");
            rules.is_opt_in = match mode.map_or(Some("OptOut"), |mode| mode.member_name())? {
                "OptIn" => true,
                "OptOut" => false,
                _ => return None,
            };
            rules.contract = own_contract(index, object).unwrap_or(rules.contract);
            if item_converter(index, &[object]).is_some() {
                return None;
            }
        }
        Some(rules)
    }

    fn by_json_net(
        &self,
        index: &Index,
        member: &Member,
        attributes: &[&Attribute],
        rules: &Rules,
    ) -> Written {
        let has = |name| named(attributes, name).is_some();
        let property = named(attributes, "JsonProperty");
        let data_member = named(attributes, "DataMember").filter(|_| rules.is_data_contract);
        let is_marked = property.is_some() || data_member.is_some() || has("JsonRequired");
        let is_ignored = has("JsonIgnore")
            || has("NonSerialized")
            || has("IgnoreDataMember") && !rules.is_opt_in;
        if is_ignored || !is_marked && (rules.is_opt_in || !is_public(member)) {
            return Written::Never;
        }
        let given = property
            .and_then(|own| index.attribute_argument(own, Some(0), "PropertyName"))
            .or_else(|| index.attribute_argument(data_member?, None, "Name"));
        let contract = property.and_then(|own| own_contract(index, own));
        self.key(index, member, given, contract.unwrap_or(rules.contract))
    }

    fn by_system_text_json(
        &self,
        index: &Index,
        member: &Member,
        attributes: &[&Attribute],
        rules: &Rules,
    ) -> Written {
        let options = &self.options;
        let condition = named(attributes, "JsonIgnore").map(|ignore| {
            let condition = index.attribute_argument(ignore, None, "Condition");
            condition
                .and_then(|own| own.member_name())
                .unwrap_or("Always")
        });
        let is_field = member.kind == MemberKind::Field;
        let is_included = named(attributes, "JsonInclude").is_some()
            || is_public(member) && (!is_field || options.includes_fields);
        let is_read_only = match is_field {
            true => options.skips_read_only_fields && member.modifiers.is_readonly,
            false => {
                options.skips_read_only_properties
                    && !member.setter.is_some_and(|own| own.is_public)
            }
        };
        // What an override leaves of its base's attributes differs between versions.
        let is_marked_above = || {
            let above = index.overridden(member.id).into_iter().map(|id| &index[id]);
            (above.flat_map(|base| self.member_attributes(index, base)))
                .any(|own| own.name.starts_with("Json") && named(attributes, &own.name).is_none())
        };
        if !is_included || matches!(condition, Some("Always" | "WhenWriting")) {
            return Written::Never;
        }
        if is_read_only
            || named(attributes, "JsonNamingPolicy").is_some()
            || member.modifiers.is_override && is_marked_above()
        {
            return Written::Somehow;
        }
        let given = named(attributes, "JsonPropertyName")
            .and_then(|own| index.attribute_argument(own, Some(0), "name"));
        self.key(index, member, given, rules.contract)
    }

    fn key(
        &self,
        index: &Index,
        member: &Member,
        given: Option<&crate::csharp::Expr>,
        contract: Contract,
    ) -> Written {
        let given = given.map(|name| Some(index.constant(name)?.as_text()?.to_owned()));
        match given {
            Some(None) => None,
            given => self.cased(contract, &member.name, given.flatten()),
        }
        .map_or(Written::Somehow, Written::As)
    }
}

fn is_public(member: &Member) -> bool {
    member.modifiers.is_public && member.getter.is_none_or(|getter| getter.is_public)
}

/// From the naming strategy in one of Json.NET's attributes.
fn own_contract(index: &Index, attribute: &Attribute) -> Option<Contract> {
    let strategy = type_argument(index, attribute, None, "NamingStrategyType")?;
    let given = index.attribute_argument(attribute, None, "NamingStrategyParameters");
    let casing = strategy.external_name().and_then(Casing::named);
    Some((casing.filter(|_| given.is_none())).map_or(Contract::Unknown, Contract::Cased))
}
