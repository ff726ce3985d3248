//! What data annotations, such as `[MaxLength]` and `[Required]`, say of a property.

use super::context::Version;
use super::draft::Draft;
use super::facets::{Facets, UNLIMITED};
use crate::csharp::{Attribute, Expr, Member};

impl<'i> Draft<'i> {
    /// What the member's data annotations say.
    pub fn annotated_facets(&self, member: &'i Member) -> Facets<'i> {
        let index = self.index;
        let find = |name| self.attribute(member, name);
        let mut has_unknown_type = false;
        let mut size = |attribute: Option<&Attribute>, position, name| {
            let argument = index.attribute_argument(attribute?, Some(position), name)?;
            let size = index.constant(argument).and_then(|size| size.as_integer());
            has_unknown_type |= size.is_none();
            size
        };
        let column = self.column_attribute(member);
        let column_type = column.and_then(|a| index.attribute_argument(a, None, "TypeName"));
        let mut facets = Facets {
            column_type: column.and_then(|a| index.attribute_text(a, None, "TypeName")),
            required: find("Required").map(|_| true),
            max_length: match find("MaxLength") {
                None => size(find("StringLength"), 0, "maximumLength"),
                stated => size(stated, 0, "length").or(Some(UNLIMITED)),
            },
            order: column.and_then(|a| self.index.attribute_number(a, None, "Order")),
            ..Facets::default()
        };
        if self.context.version == Version::Core {
            facets.precision = size(find("Precision"), 0, "precision");
            facets.scale = size(find("Precision"), 1, "scale");
            facets.unicode = find("Unicode")
                .map(|a| self.index.attribute_flag(a, Some(0), "unicode") != Some(false));
        }
        facets.has_unknown_type = match column_type {
            Some(_) => facets.column_type.is_none(),
            None => has_unknown_type,
        };
        let generated = find("DatabaseGenerated");
        let option =
            generated.and_then(|a| index.attribute_argument(a, Some(0), "databaseGeneratedOption"));
        facets.set_generation(option.and_then(Expr::member_name).unwrap_or_default());
        if find("Timestamp").is_some() {
            facets.make_row_version();
        }
        facets
    }

    /// The properties that `[Index]` or `[PrimaryKey]` names on a class.
    pub fn listed_properties(&self, attribute: &Attribute) -> Vec<String> {
        let name = |position| self.index.attribute_text(attribute, Some(position), "");
        (0..).map_while(name).collect()
    }
}
