//! Foreign keys: those that are configured, and those that navigations imply.

use super::context::Version;
use super::discovery::Role;
use super::draft::{Draft, DraftId, Relationship};
use crate::csharp::{Member, Type};
use crate::model::Location;

pub struct ForeignKey<'i> {
    pub dependent: DraftId,
    pub navigation: Option<&'i Member>,
    pub properties: Vec<String>,
    pub principal: DraftId,
    pub principal_key: Vec<String>,
    pub symbol: String,
    pub location: Location,
}

impl<'i> Draft<'i> {
    /// Also adds the shadow properties that the keys need.
    pub fn foreign_keys(&mut self, live: &[DraftId]) -> Vec<ForeignKey<'i>> {
        let mut relationships = std::mem::take(&mut self.relationships);
        relationships.retain(|r| self.types[r.from].live && self.types[r.to].live);
        let implied = self.implied_relationships(live, &relationships);
        relationships.extend(implied);
        let keys = relationships
            .iter()
            .filter_map(|r| self.foreign_key(r, &relationships));
        let keys: Vec<_> = keys.collect();
        for key in &keys {
            for (name, principal_name) in key.properties.iter().zip(&key.principal_key) {
                if self.member(key.dependent, name).is_none() {
                    let ty = self.member(key.principal, principal_name).map(|(_, ty)| ty);
                    let shadow = self.types[key.dependent].property(name);
                    if shadow.ty == Type::Unknown {
                        shadow.ty = ty.unwrap_or_default();
                    }
                }
            }
        }
        keys
    }

    fn implied_relationships(
        &mut self,
        live: &[DraftId],
        configured: &[Relationship],
    ) -> Vec<Relationship> {
        let mut implied = Vec::new();
        for &from in live {
            for mapped in self.members(from) {
                let (Role::Navigation { to, many }, Some(member)) = (mapped.role, mapped.member)
                else {
                    continue;
                };
                let is_end = |id: DraftId, name: &Option<String>| {
                    name.as_ref() == Some(&mapped.name) && self.root(id) == self.root(from)
                };
                let mut configured = configured.iter();
                let covered =
                    configured.any(|r| is_end(r.from, &r.navigation) || is_end(r.to, &r.inverse));
                if covered || self.home(from, &mapped.name) != from || !self.types[to].live {
                    continue;
                }
                implied.push(Relationship {
                    from,
                    to,
                    navigation: Some(mapped.name),
                    inverse: None,
                    to_many: many,
                    from_many: !many,
                    dependent: None,
                    key: Vec::new(),
                    principal_key: Vec::new(),
                    location: self.index.location(member.site),
                });
            }
        }
        // A collection is only the other side of a navigation that leads back.
        let ends: Vec<_> = implied.iter().map(|r| (r.from, r.to, r.to_many)).collect();
        implied.retain(|r| {
            let leads_back =
                |end: &(_, _, bool)| (end.0, end.1) == (r.to, r.from) && (r.from != r.to || !end.2);
            !(r.to_many && ends.iter().any(leads_back))
        });
        implied
    }

    fn foreign_key(
        &self,
        relationship: &Relationship,
        all: &[Relationship],
    ) -> Option<ForeignKey<'i>> {
        let Relationship {
            from,
            to,
            navigation,
            inverse,
            ..
        } = relationship;
        let forward = match (
            relationship.to_many,
            relationship.from_many,
            relationship.dependent,
        ) {
            (true, true, _) => return None,
            (false, false, Some(dependent)) => dependent == *from,
            (to_many, ..) => !to_many,
        };
        let (dependent, principal, navigation, inverse) = match forward {
            true => (*from, *to, navigation, inverse),
            false => (*to, *from, inverse, navigation),
        };
        let member_of = |id, name: &Option<String>| Some(self.member(id, name.as_ref()?)?.0);
        let (navigation, inverse) = (
            member_of(dependent, navigation),
            member_of(principal, inverse),
        );
        let principal_key = match &relationship.principal_key[..] {
            [] => self.key(principal),
            stated => stated.to_vec(),
        };
        let between = all
            .iter()
            .filter(|r| [(r.from, r.to), (r.to, r.from)].contains(&(*from, *to)));
        let properties = Some(relationship.key.clone())
            .filter(|key| !key.is_empty())
            .or_else(|| self.attributed_key(dependent, navigation, inverse))
            .or_else(|| {
                let by_class = between.count() == 1 && dependent != principal;
                self.conventional_foreign_key(
                    dependent,
                    navigation,
                    principal,
                    &principal_key,
                    by_class,
                )
            })?;
        let symbol = navigation
            .or(inverse)
            .or_else(|| member_of(dependent, &properties.first().cloned()));
        let class = &self.index[self.class(dependent)].full_name;
        Some(ForeignKey {
            dependent,
            navigation,
            properties,
            principal,
            principal_key,
            symbol: symbol.map_or_else(|| class.clone(), |member| self.index.symbol(member.id)),
            location: relationship.location.clone(),
        })
    }

    /// `[ForeignKey]` names the key on either navigation, or the navigation on the key.
    fn attributed_key(
        &self,
        dependent: DraftId,
        navigation: Option<&'i Member>,
        inverse: Option<&'i Member>,
    ) -> Option<Vec<String>> {
        let index = self.index;
        let named = |member: &'i Member| {
            index.attribute_text(self.attribute(member, "ForeignKey")?, Some(0), "name")
        };
        if let Some(names) = navigation.into_iter().chain(inverse).find_map(named) {
            return Some(
                names
                    .split(',')
                    .map(|name| name.trim().to_owned())
                    .collect(),
            );
        }
        let navigation = &navigation?.name;
        let members = index.value_members(&self.types[dependent].ty).into_iter();
        let keys = members
            .map(|(id, _)| &index[id])
            .filter(|m| named(m).as_ref() == Some(navigation));
        Some(keys.map(|member| member.name.clone()).collect())
            .filter(|keys: &Vec<_>| !keys.is_empty())
    }

    fn conventional_foreign_key(
        &self,
        dependent: DraftId,
        navigation: Option<&'i Member>,
        principal: DraftId,
        principal_key: &[String],
        by_class: bool,
    ) -> Option<Vec<String>> {
        let class = self.class_name(principal);
        let navigation = navigation.map(|member| member.name.as_str());
        let members = self.index.value_members(&self.types[dependent].ty);
        let existing = |wanted: String| {
            let mut names = members.iter().map(|(id, _)| &self.index[*id].name);
            names
                .find(|name| name.eq_ignore_ascii_case(&wanted))
                .cloned()
        };
        // Identity's classes have their key in the package.
        let package_key = ["Id".to_owned()];
        let key = if principal_key.is_empty() {
            &package_key
        } else {
            principal_key
        };
        for prefix in navigation.into_iter().chain(by_class.then_some(class)) {
            let by_key = key.iter().map(|part| existing(format!("{prefix}{part}")));
            let by_id = || {
                Some(vec![
                    existing(format!("{prefix}Id")).filter(|_| key.len() == 1)?,
                ])
            };
            if let Some(found) = by_key.collect::<Option<_>>().or_else(by_id) {
                return Some(found);
            }
        }
        let prefix = navigation.unwrap_or(class);
        let shadow = |part: &String| match self.context.version {
            Version::Six => format!("{prefix}_{part}"),
            Version::Core if part.starts_with(prefix) => part.clone(),
            Version::Core => format!("{prefix}{part}"),
        };
        let shadows: Vec<_> = key.iter().map(shadow).collect();
        let taken = shadows.iter().any(|name| existing(name.clone()).is_some());
        (!taken && !principal_key.is_empty()).then_some(shadows)
    }
}
