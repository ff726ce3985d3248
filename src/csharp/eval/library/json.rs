//! The options of System.Text.Json and Json.NET, and what they write for an enum or a list of them.

use crate::csharp::eval::value::{EnumValue, Item};
use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::json::{Casing, Contract, Converter, JsonLibrary, JsonOptions, Serializer};
use crate::csharp::{Constant, ExprKind, Scope, StoredForm, Type, walk};
use crate::model::{Literal, is_among, simple_name};

/// The settings that change neither a key nor an enum.
const HARMLESS: &str = "AllowDuplicateProperties AllowOutOfOrderMetadataProperties AllowTrailingCommas \
    DefaultBufferSize DefaultIgnoreCondition DictionaryKeyPolicy Encoder IgnoreNullValues \
    IndentCharacter IndentSize MaxDepth NewLine NumberHandling PreferredObjectCreationHandling \
    ReadCommentHandling RespectNullableAnnotations RespectRequiredConstructorParameters \
    UnknownTypeHandling UnmappedMemberHandling WriteIndented Binder CheckAdditionalContent \
    ConstructorHandling Context Culture DateFormatHandling DateFormatString DateParseHandling \
    DateTimeZoneHandling DefaultValueHandling EqualityComparer Error FloatFormatHandling \
    FloatParseHandling Formatting MetadataPropertyHandling MissingMemberHandling NullValueHandling \
    ObjectCreationHandling ReferenceLoopHandling SerializationBinder StringEscapeHandling TraceWriter \
    TypeNameAssemblyFormat TypeNameAssemblyFormatHandling";

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// `new` of either library's options.
    pub(super) fn new_json_options(&mut self, ty: &Type, arguments: &[Value<'i>]) -> Value<'i> {
        let options = self.allocate(ty.clone(), true);
        let mut fields = options.fields.borrow_mut();
        let converters = match arguments.first() {
            Some(web) if is_web(web) => {
                let policy = Value::Symbol("JsonNamingPolicy.CamelCase".into());
                fields.insert("PropertyNamingPolicy".to_owned(), policy);
                fields.insert("PropertyNameCaseInsensitive".to_owned(), Value::bool(true));
                Vec::new()
            }
            Some(copied @ Value::Object(object)) => {
                fields.clone_from(&object.fields.borrow());
                copied.field("Converters").unwrap_or_default().items()
            }
            Some(other) if !is_plain_option(other) => vec![Item::default()],
            _ => Vec::new(),
        };
        fields.insert("Converters".to_owned(), self.list(converters));
        drop(fields);
        Value::Object(options)
    }

    /// The JSON of an enum, a text or a number, or of a list of them.
    pub(super) fn serialize(&mut self, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let value = call.arguments.first()?;
        let mut write = |value: &Value<'i>| {
            let literal = match value {
                Value::Constant(plain @ (Constant::Text(_) | Constant::Integer(..))) => {
                    plain.stored()
                }
                Value::Enum(value) => self.json_literal(call, *value),
                _ => None,
            };
            Some(match literal? {
                Literal::Number(number) => number.to_string(),
                Literal::Text(text) => serde_json::Value::String(text).to_string(),
            })
        };
        Some(Value::text(match value.exact_items() {
            Some(values) => {
                let parts = values.iter().map(write).collect::<Option<Vec<_>>>()?;
                format!("[{}]", parts.join(","))
            }
            None => write(value)?,
        }))
    }

    fn json_literal(&mut self, call: &PackageCall<'i>, value: EnumValue) -> Option<Literal> {
        match self.serializer(call)?.enum_form(self.index, value.ty) {
            StoredForm::Value => value.number.map(Literal::Number),
            StoredForm::Name => Some(Literal::Text(self.index[value.member?].name.to_string())),
            StoredForm::Converted(mut literals) => {
                let members = self.index.code_list(value.ty)?.members;
                literals.swap_remove(members.iter().position(|m| Some(m.id) == value.member)?)
            }
            StoredForm::Unknown => None,
        }
    }

    /// What a call writes with, if it is one of a serialiser.
    pub fn serializer(&mut self, call: &PackageCall<'i>) -> Option<Serializer> {
        let library = match call.name {
            "Serialize" if call.target.is_symbol("JsonSerializer") => JsonLibrary::SystemTextJson,
            "SerializeObject" if call.target.is_symbol("JsonConvert") => JsonLibrary::JsonNet,
            _ => return None,
        };
        let options = self.json_options(call.arguments.get(1..)?);
        let options = options.over(&self.json_defaults(library, call.scope));
        Some(Serializer { library, options })
    }

    /// What a serialiser's arguments after the first come to.
    pub fn json_options(&self, arguments: &[Value<'i>]) -> JsonOptions {
        if self.is_cut_short() {
            return JsonOptions::unknown();
        }
        let mut options = JsonOptions::default();
        for argument in arguments {
            match argument {
                _ if is_web(argument) => {
                    options.contract = Some(Contract::Cased(Casing::Camel));
                    options.ignores_case = true;
                }
                _ if is_plain_option(argument) => {}
                Value::Object(object) if JsonOptions::is_type(&object.ty) => {
                    for (name, value) in object.fields.borrow().iter() {
                        self.set_json_option(&mut options, name, value);
                    }
                }
                Value::Object(_) => options.converters.push(self.converter(argument)),
                Value::Collection(_) => self.set_json_option(&mut options, "Converters", argument),
                _ => return JsonOptions::unknown(),
            }
        }
        options
    }

    /// What `JsonConvert.DefaultSettings` is in every program that can run this code.
    pub fn json_defaults(&mut self, library: JsonLibrary, scope: Scope) -> JsonOptions {
        let index = self.index;
        let setters = match library {
            JsonLibrary::JsonNet => index.mentioning("DefaultSettings"),
            JsonLibrary::SystemTextJson => Vec::new(),
        };
        let mut found = Vec::new();
        for code in setters.into_iter().flat_map(|id| &index[id].code) {
            let (body, mut functions) = (index.body(code), Vec::new());
            walk(&body.statements, &mut |expr| match &expr.kind {
                ExprKind::Assign(_, place, function)
                    if place.member().is_none()
                        && place.member_name() == Some("DefaultSettings") =>
                {
                    functions.push(&**function);
                }
                _ => {}
            });
            for function in functions {
                let settings = self.certainly(|this| {
                    let function = this.value_in(body, function)?;
                    this.invoke(&function, Vec::new())
                });
                let options = self.json_options(&[settings.unwrap_or_default()]);
                found.push((code.scope, options));
            }
        }
        let mut all = Vec::new();
        let projects = index.projects().iter().enumerate();
        for (at, project) in projects.filter(|(_, project)| project.is_program) {
            let sees = |scope| {
                let own = index.project_id(scope);
                own == at || (project.visible.as_ref()).is_none_or(|all| all.contains(&own))
            };
            let own = found.iter().filter(|(setter, _)| sees(*setter));
            let own = Vec::from_iter(own.map(|(_, options)| options.clone()));
            match (sees(scope), own.is_empty()) {
                (false, _) => {}
                (true, true) => all.push(JsonOptions::default()),
                (true, false) => all.extend(own),
            }
        }
        if all.is_empty() {
            all.extend(found.into_iter().map(|(_, options)| options));
        }
        all.dedup();
        match all.len() {
            0 | 1 => all.pop().unwrap_or_default(),
            _ => JsonOptions::unknown(),
        }
    }

    fn set_json_option(&self, options: &mut JsonOptions, name: &str, value: &Value<'i>) {
        let is_on = value.as_bool() != Some(false);
        let contract = match name {
            "Converters" => {
                let converters = value.items().into_iter().map(|item| {
                    match (self.converter(&item.value), item.certain) {
                        (Converter::EnumNames(subject, _), false) => {
                            Converter::EnumNames(subject, None)
                        }
                        (converter, _) => converter,
                    }
                });
                return options.converters.extend(converters);
            }
            _ if value.is_null() || is_among(HARMLESS, name) => return,
            "IncludeFields" if value.is_known() => return options.includes_fields = is_on,
            "IgnoreReadOnlyFields" => return options.skips_read_only_fields = is_on,
            "IgnoreReadOnlyProperties" => return options.skips_read_only_properties = is_on,
            "PropertyNameCaseInsensitive" => return options.ignores_case = is_on,
            "ReferenceHandler" | "PreserveReferencesHandling" | "TypeNameHandling" => {
                let keeps = ["IgnoreCycles", "None", "Objects"].map(|own| value.is_symbol(own));
                return options.wraps_arrays |= !keeps.contains(&true);
            }
            "PropertyNamingPolicy" | "ContractResolver" => contract(value),
            _ => None,
        };
        // The settings come in no order, and one that is unknown outweighs the rest.
        options.contract = (options.contract).max(contract.or(Some(Contract::Unknown)));
    }

    fn converter(&self, converter: &Value<'i>) -> Converter {
        let Value::Object(object) = converter else {
            return Converter::Unknown;
        };
        let first = object.package_arguments.borrow().first().cloned();
        let named = ["NamingPolicy", "NamingStrategy", "CamelCaseText"].map(|n| converter.field(n));
        let only_named = converter.field("AllowIntegerValues").is_some();
        let policy = named.into_iter().flatten().next();
        let casing = match policy.or(first.filter(|_| !only_named)) {
            Some(policy) if policy.as_bool() == Some(true) => Some(Casing::Camel),
            Some(policy) if !policy.is_null() && policy.as_bool().is_none() => {
                match contract(&policy) {
                    Some(Contract::Cased(casing)) => Some(casing),
                    _ => None,
                }
            }
            _ => Some(Casing::AsWritten),
        };
        Converter::of_class(self.index, &object.ty, casing)
    }
}

/// Of a naming policy, a naming strategy or a contract resolver.
fn contract(value: &Value) -> Option<Contract> {
    let object = match value {
        Value::Symbol(name) if name.contains("JsonNamingPolicy.") => {
            return Casing::named(simple_name(name)).map(Contract::Cased);
        }
        Value::Type(ty) => return Casing::named(ty.external_name()?).map(Contract::Cased),
        Value::Object(object) => object,
        _ => return None,
    };
    let strategy = value.field("NamingStrategy");
    let others = object.fields.borrow().len() - usize::from(strategy.is_some());
    match (object.ty.external_name()?, strategy) {
        (name, _) if name.ends_with("Resolver") && others > 0 => None,
        ("CamelCasePropertyNamesContractResolver" | "DefaultContractResolver", Some(strategy)) => {
            contract(&strategy)
        }
        ("CamelCasePropertyNamesContractResolver", None) => Some(Contract::AllCased(Casing::Camel)),
        ("DefaultContractResolver", None) => Some(Contract::Cased(Casing::AsWritten)),
        (name, _) => {
            let second = object.package_arguments.borrow().get(1).cloned();
            let overrides = value.field("OverrideSpecifiedNames").or(second);
            match overrides.map_or(Some(false), |own| own.as_bool())? {
                true => Casing::named(name).map(Contract::AllCased),
                false => Casing::named(name).map(Contract::Cased),
            }
        }
    }
}

fn is_web(value: &Value) -> bool {
    value.is_symbol("JsonSerializerDefaults.Web") || value.is_symbol("JsonSerializerOptions.Web")
}

/// Whether an argument changes nothing that matters here.
fn is_plain_option(value: &Value) -> bool {
    let Value::Symbol(name) = value else {
        return matches!(value, Value::Constant(_) | Value::Type(_));
    };
    let class = name.rsplit('.').nth(1).unwrap_or_default();
    is_among(
        "Formatting JsonSerializerOptions JsonSerializerDefaults",
        class,
    )
}
