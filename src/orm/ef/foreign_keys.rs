//! The properties that each relationship's foreign key is made of.

use rustc_hash::{FxHashMap, FxHashSet};

use super::DraftId;
use super::context::Version;
use super::draft::Draft;
use super::relationship::Relationship;
use crate::csharp::{Member, Type};
use crate::model::Location;

pub struct ForeignKey<'i> {
    pub dependent: DraftId,
    pub navigation: Option<&'i Member>,
    /// The principal's navigation to the dependent.
    pub inverse: Option<String>,
    pub properties: Vec<String>,
    pub principal: DraftId,
    pub principal_key: Vec<String>,
    /// As the configuration or an attribute says.
    pub required: Option<bool>,
    pub is_unique: bool,
    pub is_unconstrained: bool,
    pub symbol: String,
    pub location: Location,
}

impl<'i> Draft<'i> {
    /// Also adds the shadow properties that the keys need, and the entities of link tables.
    pub fn foreign_keys(&mut self, live: &mut Vec<DraftId>) -> Vec<ForeignKey<'i>> {
        let paired = self.paired_relationships(live).into_iter();
        let (links, others): (Vec<_>, Vec<_>) = paired.partition(|r| r.to_many && r.from_many);
        let mut all: Vec<_> = others
            .into_iter()
            .map(|r| self.seen_from_dependent(r))
            .collect();
        let links = links
            .into_iter()
            .filter_map(|link| self.add_link(link, &mut all, live));
        let links: Vec<DraftId> = links.collect();
        // Ownerships go first, outermost first: an owned type gets its key from its owner, and the
        // types that it owns in turn refer to that key.
        all.sort_by_key(|r| if r.is_ownership { r.from } else { DraftId::MAX });
        let count = all.partition_point(|own| own.is_ownership);
        let (ownerships, others) = all.split_at_mut(count);
        for ownership in ownerships {
            self.find_keys(std::slice::from_mut(ownership));
            self.add_owned_key(ownership);
        }
        self.find_keys(others);
        links
            .into_iter()
            .for_each(|link| self.add_link_key(link, &all));
        let mut seen = FxHashSet::default();
        let mut keys = Vec::<ForeignKey>::new();
        for key in all.into_iter().filter_map(|r| self.foreign_key(r)) {
            let identity =
                |key: &ForeignKey| (key.dependent, key.properties.clone(), key.principal);
            if seen.insert(identity(&key)) {
                keys.push(key);
            } else if let Some(same) = keys
                .iter_mut()
                .find(|same| identity(same) == identity(&key))
            {
                same.navigation = same.navigation.or(key.navigation);
                same.required = key.required.or(same.required);
            }
        }
        keys
    }

    fn seen_from_dependent(&self, forward: Relationship) -> Relationship {
        let backward = forward.clone().reversed();
        let has_named_key = |r: &Relationship| {
            let named = self.attributed_key(r).unwrap_or_default();
            !named.is_empty() && named.iter().all(|name| self.member(r.from, name).is_some())
        };
        let is_required = |r: &Relationship| self.requires_principal(r) == Some(true);
        let signs = |r| (self.has_own_key(r), has_named_key(r), is_required(r));
        let is_forward = match forward.is_one_to_one() {
            true => forward
                .from_depends
                .unwrap_or_else(|| signs(&forward) >= signs(&backward)),
            false => forward.from_many,
        };
        if is_forward { forward } else { backward }
    }

    /// Whether `from` has properties that can only be a key for its navigation.
    pub fn has_own_key(&self, relationship: &Relationship) -> bool {
        let alone = Relationship {
            inverse: None,
            ..relationship.clone()
        };
        let exists = |name: &String| self.member(alone.from, name).is_some();
        let named = self
            .attributed_key(&alone)
            .filter(|key| key.iter().all(exists));
        let found = || {
            self.key_by_navigation(&alone)
                .or_else(|| self.key_by_principal(&alone))
        };
        !alone.to_many && named.or_else(found).is_some()
    }

    /// The surer rules go first, since no rule takes properties that another key has.
    fn find_keys(&mut self, all: &mut [Relationship]) {
        for own in all.iter_mut().filter(|own| own.key.is_empty()) {
            own.key = (self
                .key_of_columns(own)
                .or_else(|| self.attributed_key(own)))
            .unwrap_or_default();
        }
        let mut taken: FxHashSet<_> = all.iter().map(|own| (own.from, own.key.clone())).collect();
        let mut take = |own: &mut Relationship, found: Option<Vec<String>>| {
            own.key =
                (found.filter(|key| taken.insert((own.from, key.clone())))).unwrap_or_default();
        };
        for own in all.iter_mut().filter(|own| own.key.is_empty()) {
            take(own, self.key_by_navigation(own));
        }
        let mut rivals = FxHashMap::<_, usize>::default();
        let is_ef6 = self.context.version == Version::Six;
        for own in all.iter().filter(|own| own.key.is_empty() || is_ef6) {
            *rivals.entry((own.from, own.to)).or_default() += 1;
        }
        for own in all.iter_mut().filter(|own| own.key.is_empty()) {
            if rivals.get(&(own.from, own.to)) == Some(&1) {
                take(own, self.key_by_principal(own));
            }
        }
        all.iter().for_each(|own| self.add_shadows(own));
        for own in all.iter_mut().filter(|own| own.key.is_empty()) {
            own.key = self.implied_key(own);
            self.add_shadows(own);
        }
    }

    /// Shadow properties for the columns of EF6's `MapKey("Owner")`. If a navigation is called
    /// `Owner` too, the property is `Owner.Key`.
    fn key_of_columns(&mut self, of: &Relationship) -> Option<Vec<String>> {
        let shadow = |column: &String| {
            let name = match self.member(of.from, column) {
                Some(_) => format!("{column}.Key"),
                None => column.clone(),
            };
            self.types[of.from].property(&name).column.certain = Some(column.clone());
            name
        };
        Some(of.key_columns.iter().map(shadow).collect()).filter(|key: &Vec<_>| !key.is_empty())
    }

    /// `[ForeignKey]` names the key on either navigation, or the navigation on the key.
    fn attributed_key(&self, of: &Relationship) -> Option<Vec<String>> {
        let index = self.index;
        let named = |member: &'i Member| {
            index.attribute_text(self.attribute(member, "ForeignKey")?, Some(0), "name")
        };
        let mut navigations = [
            self.navigation(of.from, &of.navigation),
            self.navigation(of.to, &of.inverse),
        ]
        .into_iter();
        if let Some(names) = navigations.find_map(|member| named(member?)) {
            return Some(
                names
                    .split(',')
                    .map(|name| name.trim().to_owned())
                    .collect(),
            );
        }
        let navigation = of.navigation.as_ref()?;
        let members = index.value_members(&self.types[of.from].ty).into_iter();
        let members = members.map(|(id, _)| &index[id]);
        let keys = self.in_column_order(members.filter(|m| named(m).as_ref() == Some(navigation)));
        (!keys.is_empty()).then_some(keys)
    }

    fn key_by_navigation(&self, of: &Relationship) -> Option<Vec<String>> {
        self.key_with_prefix(of, of.navigation.as_ref().or(of.skip_navigation.as_ref())?)
    }

    fn key_by_principal(&self, of: &Relationship) -> Option<Vec<String>> {
        let by_key_alone = || {
            let (own, found) = (self.key(of.from), self.key_with_prefix(of, "")?);
            let is_in_key = |part: &String| own.contains(part) && !part.eq_ignore_ascii_case("Id");
            match self.context.version {
                Version::Six => (found != own).then_some(found),
                Version::Core => (found != own && found.iter().all(is_in_key)).then_some(found),
            }
        };
        self.key_with_prefix(of, self.class_name(of.to))
            .or_else(by_key_alone)
    }

    /// The dependent's properties that are named as the principal's key is, after this prefix.
    fn key_with_prefix(&self, of: &Relationship, prefix: &str) -> Option<Vec<String>> {
        let mut key = self.principal_key(of);
        // A package's base class may declare it.
        key.extend(key.is_empty().then(|| "Id".to_owned()));
        let existing = |part: &String, suffix: &str| {
            let name = self.column_property(of.from, &format!("{prefix}{suffix}"))?;
            let types = [
                self.property_type(of.from, &name),
                self.property_type(of.to, part),
            ];
            let [own, theirs] = types.each_ref().map(Type::without_nullable);
            let is_namesake =
                own.external_name().is_some() && own.external_name() == theirs.external_name();
            let fits = own == theirs || is_namesake || types.contains(&Type::Unknown);
            fits.then_some(name)
        };
        let by_id = || match &key[..] {
            [only] if !prefix.is_empty() => Some(vec![existing(only, "Id")?]),
            _ => None,
        };
        let by_key: Option<Vec<_>> = key.iter().map(|part| existing(part, part)).collect();
        let can_be_own_key = of.is_one_to_one() && of.from != of.to;
        by_key
            .or_else(by_id)
            .filter(|found| can_be_own_key || *found != self.key(of.from))
    }

    /// Where no property is the key: new ones, or in EF6 a required one-to-one's own primary key.
    fn implied_key(&self, of: &Relationship) -> Vec<String> {
        let is_ef6 = self.context.version == Version::Six;
        if is_ef6 && of.is_one_to_one() && self.requires_principal(of) == Some(true) {
            return self.key(of.from);
        }
        let navigation = of.navigation.as_deref().or(of.skip_navigation.as_deref());
        let prefix = navigation.unwrap_or(self.class_name(of.to));
        let shadow = |part: String| {
            let name = match self.context.version {
                Version::Six => format!("{prefix}_{part}"),
                Version::Core if part.to_lowercase().starts_with(&prefix.to_lowercase()) => part,
                Version::Core => format!("{prefix}{part}"),
            };
            let is_free = |name: &String| {
                self.member(of.from, name).is_none()
                    && self.column_property(of.from, name).is_none()
            };
            let mut numbered = (1..).map(|number| format!("{name}{number}"));
            Some(name.clone())
                .filter(is_free)
                .or_else(|| numbered.find(is_free))
        };
        self.principal_key(of)
            .into_iter()
            .filter_map(shadow)
            .collect()
    }

    fn add_shadows(&mut self, of: &Relationship) {
        let navigation = self.navigation(of.from, &of.navigation);
        let is_non_null = self.context.version == Version::Core
            && navigation.is_some_and(|member| self.index.is_declared_non_null(member));
        let required = self.requires_principal(of).unwrap_or(is_non_null);
        for (name, referenced) in of.key.iter().zip(self.principal_key(of)) {
            let (own, theirs) = (
                self.property_type(of.from, name),
                self.property_type(of.to, &referenced),
            );
            let home = self.home(of.from, name);
            if own == Type::Unknown {
                let shadow = self.types[home].property(name);
                shadow.ty = theirs;
                shadow.facets.required.get_or_insert(required);
            } else if own.without_nullable() == theirs.without_nullable()
                || self.is_column_type(&own)
            {
                // Being a key maps a member, even a private one or one of a converted type.
                self.types[home].property(name);
            }
        }
    }

    fn foreign_key(&self, of: Relationship) -> Option<ForeignKey<'i>> {
        let navigation = self.navigation(of.from, &of.navigation);
        let part = self
            .member(of.from, of.key.first()?)
            .map(|(member, _)| member);
        let symbol = navigation.or(self.navigation(of.to, &of.inverse)).or(part);
        let class = &self.index[self.class(of.from)].full_name;
        Some(ForeignKey {
            dependent: of.from,
            navigation,
            principal: of.to,
            principal_key: self.principal_key(&of),
            required: self.requires_principal(&of),
            is_unique: of.is_one_to_one(),
            is_unconstrained: of.is_unconstrained,
            symbol: symbol.map_or_else(|| class.clone(), |member| self.index.symbol(member.id)),
            inverse: of.inverse,
            properties: of.key,
            location: of.location,
        })
    }

    fn requires_principal(&self, of: &Relationship) -> Option<bool> {
        let navigation = self.navigation(of.from, &of.navigation);
        let is_marked =
            navigation.is_some_and(|member| self.attribute(member, "Required").is_some());
        of.needs_to.or(is_marked.then_some(true))
    }

    fn principal_key(&self, of: &Relationship) -> Vec<String> {
        match of.principal_key.is_empty() {
            true => self.key(of.to),
            false => of.principal_key.clone(),
        }
    }

    fn navigation(&self, id: DraftId, name: &Option<String>) -> Option<&'i Member> {
        Some(self.member(id, name.as_ref()?)?.0)
    }
}
