use crate::csharp::{
    Call, CodeList, ExprKind, Index, Member, Role, StoredForm, on_deep_stack, walk,
};
use crate::model::Literal;

const SIZE: &str = r#"
    enum Size { [Code("S"), Description("Petite")] Small = 1, Medium, [Code("XL")] ExtraLarge = 10 }
    class CodeAttribute(string code) : Attribute { public string Code { get; } = code; }
"#;

/// The members of a class `C`, beside the enum `Size`.
fn index_of(members: &str) -> Index {
    Index::from_source(&format!("using System; {SIZE} class C {{ {members} }}"))
}

fn list(index: &Index, name: &str) -> CodeList {
    index.code_list(index.types_named(name)[0]).unwrap()
}

fn method(index: &Index) -> &Member {
    index.members().find(|member| member.name == "F").unwrap()
}

fn printed(literals: Option<Vec<Option<Literal>>>) -> String {
    let print = |literal: Option<Literal>| literal.map_or("-".to_owned(), |l| l.to_string());
    literals.map_or("unknown".to_owned(), |literals| {
        Vec::from_iter(literals.into_iter().map(print)).join(" ")
    })
}

/// What `F` makes of each `Size`.
#[track_caller]
fn check(members: &str, expected: &str) {
    let index = index_of(members);
    let literals = on_deep_stack(|| index.convert_with(method(&index).id, &list(&index, "Size")));
    assert_eq!(printed(literals), expected, "{members}");
}

#[track_caller]
fn check_expression(expression: &str, expected: &str) {
    check(&format!("object F(Size s) => {expression};"), expected);
}

#[test]
fn text_and_numbers() {
    check_expression("s.ToString().ToUpper()[0]", "'S' 'M' 'E'");
    check_expression("s.ToString()[..2]", "'Sm' 'Me' 'Ex'");
    check_expression(r#"((int)s).ToString("D3")"#, "'001' '002' '010'");
    check_expression(r#"$"z{(int)s:00}""#, "'z01' 'z02' 'z10'");
    check_expression("Convert.ToInt32(s) * 10 - 1", "9 19 99");
    check_expression("s.ToString().Substring(5)", "'' 'm' 'Large'");
    check_expression("s.ToString().Substring(6)", "unknown");
    check_expression(
        "Enum.GetName(typeof(Size), s).Substring(0, 3)",
        "'Sma' 'Med' 'Ext'",
    );
    check_expression(
        "s.ToString().PadRight(6, '_')",
        "'Small_' 'Medium' 'ExtraLarge'",
    );
    check_expression("s == Size.Medium", "0 1 0");
    check_expression(
        r#"string.Concat(s.ToString().Select((c, i) => i > 0 && char.IsUpper(c) ? "_" + c : c.ToString())).ToLower()"#,
        "'small' 'medium' 'extra_large'",
    );
}

#[test]
fn a_member_that_gives_null_or_throws_has_no_literal() {
    check_expression(
        r#"s switch { Size.Small => "a", Size.Medium => null }"#,
        "'a' - -",
    );
    check_expression(
        r#"s is Size.Small or > Size.Medium ? 1 : throw new Exception()"#,
        "1 - 1",
    );
}

#[test]
fn statements() {
    check(
        r#"string F(Size s) {
            var code = "?";
            switch (s) { default: code = "d"; break; case Size.Small: case Size.Medium when false: code = "s"; break; }
            return Twice();
            string Twice() => code + code;
        }"#,
        "'ss' 'dd' 'dd'",
    );
    check(
        r#"int F(Size s) {
            var position = 0;
            foreach (var other in Enum.GetValues<Size>()) { if (other == s) break; position++; }
            return position;
        }"#,
        "0 1 2",
    );
}

#[test]
fn dictionaries() {
    let map = r#"static readonly Dictionary<string, Size> Map = new() { { "a", Size.Small }, { "b", Size.Medium } };"#;
    check(
        &format!("{map} string F(Size s) => Map.First(p => p.Value == s).Key;"),
        "'a' 'b' -",
    );
    check(
        &format!(
            r#"{map} static readonly Dictionary<Size, string> Back = Map.ToDictionary(p => p.Value, p => p.Key);
            string F(Size s) => Back.TryGetValue(s, out var code) ? code : "z";"#
        ),
        "'a' 'b' 'z'",
    );
    check(
        r#"static readonly Dictionary<Size, int> Map; static C() { Map = new(); Map[Size.Small] = 7; }
        int F(Size s) => Map[s];"#,
        "7 - -",
    );
    check(
        r#"static readonly (Size Size, string Code)[] Pairs = { (Size.Small, "a"), (Size.Medium, "b") };
        string F(Size s) => Pairs.Single(p => p.Size == s).Code;"#,
        "'a' 'b' -",
    );
}

#[test]
fn a_static_table_that_is_changed_under_any_name_is_unknown() {
    for (using, change, expected) in [
        ("", "new Other().Map.Clear();", "7 - -"),
        ("", "C.Map.Clear();", "unknown"),
        ("", "Heir.Map.Clear();", "unknown"),
        ("using Alias = Heir;", "Alias.Map.Clear();", "unknown"),
        ("using static C;", "Map.Clear();", "unknown"),
    ] {
        let index = Index::from_source(&format!(
            "using System; {using} {SIZE}
            class C {{
                public static readonly Dictionary<Size, int> Map = new() {{ [Size.Small] = 7 }};
                int F(Size s) => Map[s];
            }}
            class Heir : C {{ }} class Other {{ public List<int> Map; }}
            class User {{ void G() {{ {change} }} }}"
        ));
        let sizes = list(&index, "Size");
        let literals = on_deep_stack(|| index.convert_with(method(&index).id, &sizes));
        assert_eq!(printed(literals), expected, "{change}");
    }
}

#[test]
fn attributes_by_reflection() {
    check_expression(
        "s.GetType().GetField(s.ToString()).GetCustomAttribute<CodeAttribute>()?.Code",
        "'S' - 'XL'",
    );
    check(
        "string F(Enum s) {
            var field = s.GetType().GetMember(s.ToString())[0];
            var found = (DescriptionAttribute[])field.GetCustomAttributes(typeof(DescriptionAttribute), false);
            return found.Length > 0 ? found[0].Description : s.ToString();
        }",
        "'Petite' 'Medium' 'ExtraLarge'",
    );
}

#[test]
fn a_guard_that_throws_leaves_the_result_known() {
    check(
        "int F(Size s) { if (Package.IsOff()) throw new Exception(); return (int)s; }",
        "1 2 10",
    );
}

#[test]
fn what_depends_on_the_unknown_is_unknown() {
    let unknown = [
        "int F(Size s) => Package.Code(s);",
        "int F(Size s) { if (Package.IsOn) return 0; return (int)s; }",
        "int F(Size s) { var n = (int)s; if (Package.IsOn) n++; return n; }",
        "int F(Size s) { var n = (int)s; while (n < 5) n++; return n; }",
        "int F(Size s) { var n = (int)s; Package.Bump(ref n); return n; }",
        "int F(Size s) { var n = (int)s; Package.Run(() => n = 0); return n; }",
        "int F(Size s) { var all = new List<int> { 1 }; Package.Fill(all); return all.Count; }",
        "int F(Size s) { var all = new List<int> { 1, 2 }; all.Reverse(); return all[0]; }",
        "int offset = 1; C(int o) { offset = o; } int F(Size s) => (int)s + offset;",
        "static int Offset = 1; void Set() => Offset = 2; int F(Size s) => (int)s + Offset;",
        "static readonly Dictionary<Size, int> Map = new() { [Size.Small] = 1 };
         void Register(Size s, int n) => Map.Add(s, n); int F(Size s) => Map[s];",
        "double F(Size s) => (int)s / 2.0;",
    ];
    for members in unknown {
        check(members, "unknown");
    }
}

#[test]
fn a_cast_of_a_collection_casts_each_item() {
    let first = |items: &str| format!("{items}.First().ToString()");
    check_expression(&first("new[] { s }.Cast<int>()"), "'1' '2' '10'");
    let names = "'Small' 'Medium' 'ExtraLarge'";
    check_expression(&first("new[] { (int)s }.Cast<Size>()"), names);
    check_expression(&first("new[] { s }.Cast<Enum>()"), names);
}

#[test]
fn endless_code_is_unknown() {
    check("int F(Size s) => F(s) + F(s);", "unknown");
    check(
        "static int A => B; static int B => A; int F(Size s) => A;",
        "unknown",
    );
    check(
        "class N { N next = new N(); } object F(Size s) => new N();",
        "unknown",
    );
    check(
        "string F(Size s) => G(s.ToString()); string G(string t) => G(t + t + t + t);",
        "unknown",
    );
}

#[test]
fn recursion_is_followed_as_far_as_the_limit() {
    let count = |depth: usize| {
        format!(
            "int F(Size s) {{ var all = new List<int>(); Fill(all, {depth}); return all.Count; }}
             void Fill(List<int> all, int n) {{ if (n > 0) {{ all.Add(n); Fill(all, n - 1); }} }}"
        )
    };
    check(&count(20), "20 20 20");
    check(&count(40), "unknown");
}

#[test]
fn a_walk_over_an_unknown_tree_leaves_steps_for_the_rest() {
    check(
        "int F(Size s) { Walk(Package.Root); return (int)s; }
         void Walk(dynamic n) { if (n != null) { Walk(n.Left); Walk(n.Right); } }",
        "1 2 10",
    );
}

#[test]
fn an_operand_stands_for_each_mention_of_its_place() {
    let index = index_of(
        r#"Size Size { get; set; }
        string F(C c) { var last = "z"; return c.Size == Size.Small ? "a" : c.Size == Size.Medium ? "b" : last; }"#,
    );
    let body = index.body(method(&index).code(Role::Body).unwrap());
    let (mut whole, mut operand) = (None, None);
    walk(&body.statements, &mut |expr| match expr.kind {
        ExprKind::Conditional(..) => whole = whole.or(Some(expr)),
        _ if expr.member_name() == Some("Size") => operand = operand.or(Some(expr)),
        _ => {}
    });
    let literals = index.convert(
        body,
        whole.unwrap(),
        operand.unwrap(),
        &list(&index, "Size"),
    );
    assert_eq!(printed(literals), "'a' 'b' 'z'");
}

#[test]
fn instances_of_subclasses_that_register_themselves() {
    let index = Index::from_source(
        r#"abstract class Op {
            static readonly Dictionary<string, Op> all = new();
            public static readonly Op Equal = new EqualOp(), Less = new LessOp();
            protected Op(string sign) { Guard.NotEmpty(sign); Sign = sign; all[sign] = this; }
            public string Sign { get; set; }
            public virtual int Rank => 1;
        }
        class EqualOp() : Op("=");
        class LessOp : Op { public LessOp() : this('<') { } LessOp(char c) : base(c.ToString()) { } public override int Rank => base.Rank + 1; }"#,
    );
    let list = list(&index, "Op");
    assert_eq!(printed(index.instance_values(&list, "Sign")), "'=' '<'");
    assert_eq!(printed(index.instance_values(&list, "Rank")), "1 2");
}

/// The form of the last `Serialize` or `SerializeObject` in `F`.
fn json_form(statements: &str) -> StoredForm {
    let index = index_of(&format!("void F(List<Size> v) {{ {statements}; }}"));
    let body = index.body(method(&index).code(Role::Body).unwrap());
    let mut found: Option<&Call> = None;
    walk(&body.statements, &mut |expr| match &expr.kind {
        ExprKind::Call(call) if call.name.starts_with("Serialize") => found = Some(call),
        _ => {}
    });
    let call = found.unwrap();
    let library = match call.is_on("JsonConvert") {
        true => crate::csharp::json::JsonLibrary::JsonNet,
        false => crate::csharp::json::JsonLibrary::SystemTextJson,
    };
    let options = index.json_options(body, &Vec::from_iter(call.operands().skip(2)));
    let serializer = crate::csharp::json::Serializer { library, options };
    serializer.enum_form(&index, index.types_named("Size")[0])
}

#[test]
fn json_options_decide_between_numbers_and_names() {
    let camel = ["small", "medium", "extraLarge"].map(|name| Some(Literal::Text(name.into())));
    let set_up = "var o = new JsonSerializerOptions();";
    let add = "o.Converters.Add(new JsonStringEnumConverter());";
    let forms = [
        ("JsonSerializer.Serialize(v)", StoredForm::Value),
        (
            "JsonConvert.SerializeObject(v, Formatting.None)",
            StoredForm::Value,
        ),
        (
            "JsonConvert.SerializeObject(v, new StringEnumConverter())",
            StoredForm::Name,
        ),
        (
            &format!("{set_up} {add} JsonSerializer.Serialize(v, o)"),
            StoredForm::Name,
        ),
        (
            &format!("{set_up} if (Package.IsOn) {add} JsonSerializer.Serialize(v, o)"),
            StoredForm::Unknown,
        ),
        (
            &format!("{set_up} Package.Tune(o); JsonSerializer.Serialize(v, o)"),
            StoredForm::Unknown,
        ),
        (
            "JsonSerializer.Serialize(v, Package.Options)",
            StoredForm::Unknown,
        ),
        (
            "JsonSerializer.Serialize(v, new JsonSerializerOptions { Converters = { new JsonStringEnumConverter(JsonNamingPolicy.CamelCase) } })",
            StoredForm::Converted(camel.into()),
        ),
    ];
    for (statements, form) in forms {
        assert_eq!(json_form(statements), form, "{statements}");
    }
}

#[test]
fn a_method_group_takes_the_overload_that_suits_the_number() {
    let overloads = r#"static string G(decimal x) => "decimal"; static string G(long x) => "long";
        static string G(byte x) => "byte"; static string G(object x) => "object";"#;
    for (cast, expected) in [("byte", "byte"), ("int", "long"), ("ulong", "decimal")] {
        let method = format!("object F(Size s) => new[] {{ ({cast})s }}.Select(G).First();");
        check(
            &format!("{overloads} {method}"),
            &vec![format!("'{expected}'"); 3].join(" "),
        );
    }
}
