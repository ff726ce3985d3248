//! Reflection on types and assemblies.

use crate::csharp::eval::frame::Frame;
use crate::csharp::eval::value::Item;
use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::{LIBRARY_STRUCTS, MemberKind, Primitive, Scope, Type, TypeKind};
use crate::model::simple_name;

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    /// `typeof`. A definition such as `List<>` has no type arguments.
    pub(in crate::csharp::eval) fn type_value(&self, frame: &Frame<'i>, ty: &Type) -> Value<'i> {
        let written = ty.arguments();
        if !written.is_empty() && written.iter().all(|ty| *ty == Type::Unknown) {
            return Value::of_type(with_arguments(ty, Vec::new()));
        }
        Value::of_type(frame.resolve(self.index, ty))
    }

    pub(super) fn type_property(&mut self, ty: &Type, name: &str) -> Option<Value<'i>> {
        let index = self.index;
        let declared = match ty {
            Type::Declared(id, _) => Some(&index[*id]),
            _ => None,
        };
        let is = |kind| Some(Value::bool(declared?.kind == kind));
        let is_generic = declared.is_some_and(|class| !class.type_parameters.is_empty())
            || !ty.arguments().is_empty()
            || matches!(ty, Type::Nullable(_));
        Some(match name {
            "Name" if !is_generic => Value::text(match ty {
                Type::Primitive(primitive) => primitive.system_name(),
                _ => ty.external_name().or(declared.map(|class| &*class.name))?,
            }),
            "FullName" if !is_generic && declared?.outer.is_none() => {
                Value::text(&declared?.full_name)
            }
            "Namespace" => {
                let around = std::iter::successors(declared, |own| Some(&index[own.outer?]));
                let parts = around.last()?.full_name.rsplit_once('.');
                parts.map_or(Value::NULL, |(namespace, _)| Value::text(namespace))
            }
            "Assembly" => Value::Assembly(declared?.scope()),
            "IsEnum" => match ty.external_name() {
                Some(name) if !is_generic && !LIBRARY_STRUCTS.contains(&name) => return None,
                _ => Value::bool(declared.is_some_and(|class| class.kind == TypeKind::Enum)),
            },
            "IsClass" => is(TypeKind::Class)?,
            "IsInterface" => is(TypeKind::Interface)?,
            "IsAbstract" => {
                let (modifiers, kind) = (declared?.modifiers, declared?.kind);
                Value::bool(
                    modifiers.is_abstract || modifiers.is_static || kind == TypeKind::Interface,
                )
            }
            "IsPublic" => Value::bool(declared?.modifiers.is_public && declared?.outer.is_none()),
            "IsGenericType" => Value::bool(is_generic),
            "IsGenericTypeDefinition" | "ContainsGenericParameters" => {
                Value::bool(is_generic && declared.is_some() && ty.arguments().is_empty())
            }
            "GenericTypeArguments" => self.type_arguments(ty),
            "BaseType" => Value::of_type(match (declared?.kind, declared?.bases.is_empty()) {
                (TypeKind::Enum, _) => Type::named("Enum", Vec::new()),
                (TypeKind::Interface, _) => return Some(Value::NULL),
                (TypeKind::Class, true) => Type::Primitive(Primitive::Object),
                (TypeKind::Class, false) => {
                    let first = index.ancestry(ty).into_iter().nth(1)?;
                    let object = Type::Primitive(Primitive::Object);
                    if index.is_interface(&first) {
                        object
                    } else {
                        first
                    }
                }
                (TypeKind::Struct, _) => return None,
            }),
            _ => return None,
        })
    }

    pub(super) fn type_call(&mut self, ty: &Type, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let index = self.index;
        let other = || call.arguments.first()?.as_type();
        Some(match call.name {
            "GetTypeInfo" | "AsType" => call.target.clone(),
            "IsAssignableFrom" => Value::truth(index.is_assignable(ty, other()?)),
            "IsAssignableTo" => Value::truth(index.is_assignable(other()?, ty)),
            "IsSubclassOf" if ty == other()? => Value::bool(false),
            "IsSubclassOf" => Value::truth(index.is_assignable(other()?, ty)),
            "GetGenericArguments" => self.type_arguments(ty),
            "GetGenericTypeDefinition" => Value::of_type(with_arguments(ty, Vec::new())),
            "MakeGenericType" => Value::of_type(with_arguments(ty, types_given(call)?)),
            "GetInterface" => {
                let name = call.arguments.first()?.as_text()?;
                let mut declared = index.types_named(simple_name(name)).iter();
                let class = ty.declared().filter(|_| declared.len() > 0)?;
                let found = declared.find(|id| **id != class && index.derives_from(class, **id));
                found.map_or(Value::NULL, |id| Value::Type(index[*id].own_type()))
            }
            "GetInterfaces" => {
                ty.declared()?;
                let ancestors = index.ancestry(ty).into_iter().skip(1);
                let items = ancestors.filter_map(|ancestor| match index.is_interface(&ancestor) {
                    true => Some(Item::certain(Value::Type(ancestor))),
                    // A package's class may have any.
                    false => ancestor.external_name().map(|_| Item::default()),
                });
                self.list(items.collect::<Vec<_>>())
            }
            "GetField" | "GetProperty" | "GetMethod" | "GetMember" | "GetRuntimeField"
            | "GetDeclaredField" | "GetDeclaredMethod" => {
                let found = self.members_named(ty, call.arguments.first()?.as_text()?)?;
                match (call.name, &found[..]) {
                    ("GetMember", _) => self.list_of(found),
                    (_, []) => Value::NULL,
                    (_, [only]) => only.clone(),
                    _ => return None,
                }
            }
            "GetProperties" => self.properties(ty, call)?,
            "GetEnumName" => match &call.arguments[..] {
                [value @ Value::Enum(_)] => Value::text(self.display(value)?),
                _ => return None,
            },
            _ => self.attributes_call(&call.target, call)?,
        })
    }

    /// The public instance properties, where the binding flags ask for just those.
    fn properties(&mut self, ty: &Type, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let mut flags = Vec::new();
        if let Some(argument) = call.syntax.argument(0) {
            argument.walk(&mut |expr| flags.extend(expr.member_name()));
            flags.retain(|flag| !matches!(*flag, "System" | "Reflection" | "BindingFlags"));
            flags.sort_unstable();
            (flags == ["Instance", "Public"]).then_some(())?;
        }
        let index = self.index;
        let mut items = Vec::new();
        ty.declared()?;
        for owner in index
            .ancestry(ty)
            .iter()
            .filter(|ty| !index.is_interface(ty))
        {
            let Some(class) = owner.declared() else {
                items.push(Item::default());
                continue;
            };
            let own = index.members_of(class).filter(|member| {
                let is_hidden =
                    || index.find_value(ty, &member.name).map(|m| m.0) != Some(member.id);
                member.is_property()
                    && member.modifiers.is_public
                    && !member.modifiers.is_static
                    && !is_hidden()
            });
            items.extend(own.map(|member| Item::certain(Value::reflected(member.id, owner))));
        }
        Some(self.list(items))
    }

    /// `None` when a package's part of the type may have the member.
    fn members_named(&self, ty: &Type, name: &str) -> Option<Vec<Value<'i>>> {
        let index = self.index;
        let ancestry = index.ancestry(ty);
        let classes = ancestry.iter().filter(|ty| !index.is_interface(ty));
        for class in classes {
            let members = index[class.declared()?]
                .members
                .iter()
                .map(|id| &index[*id]);
            let named = members.filter(|m| m.name == name && m.kind != MemberKind::Conversion);
            let found: Vec<_> = named
                .map(|member| Value::reflected(member.id, class))
                .collect();
            if !found.is_empty() || index.is_enum(class) {
                return Some(found);
            }
        }
        Some(Vec::new())
    }

    fn type_arguments(&mut self, ty: &Type) -> Value<'i> {
        let arguments = match ty {
            Type::Nullable(inner) => std::slice::from_ref(&**inner),
            _ => ty.arguments(),
        };
        self.list_of(arguments.iter().cloned().map(Value::of_type))
    }

    /// An assembly that is not known may have any of the source's types, and others.
    pub(super) fn assembly_types(
        &mut self,
        assembly: Option<Scope>,
        name: &str,
    ) -> Option<Value<'i>> {
        let public_only = match name {
            "GetTypes" | "DefinedTypes" => false,
            "GetExportedTypes" | "ExportedTypes" => true,
            _ => return None,
        };
        let index = self.index;
        let project = assembly.map(|scope| index.project_id(scope));
        let types = index.types().filter(|ty| {
            let is_inside = project.is_none_or(|project| index.project_id(ty.scope()) == project);
            is_inside && (ty.modifiers.is_public || !public_only)
        });
        let items = types.map(|ty| Item {
            value: Value::Type(Type::Declared(ty.id, Vec::new())),
            certain: project.is_some(),
        });
        Some(self.list(items.chain(project.is_none().then(Item::default))))
    }
}

/// The arguments of a method that takes `params Type[]`.
pub(super) fn types_given(call: &PackageCall<'_>) -> Option<Vec<Type>> {
    let values = match &call.arguments[..] {
        [only @ Value::Collection(_)] => only.exact_items()?,
        values => values.to_vec(),
    };
    values
        .iter()
        .map(|value| value.as_type().cloned())
        .collect()
}

fn with_arguments(ty: &Type, arguments: Vec<Type>) -> Type {
    match (ty, ty.external_name()) {
        (Type::Declared(id, _), _) => Type::Declared(*id, arguments),
        (Type::Nullable(_), _) => Type::named("Nullable", arguments),
        (_, Some(name)) => Type::named(name, arguments),
        _ => Type::Unknown,
    }
}
