use std::time::{Duration, Instant};

use super::tokens::Tokens;
use super::*;
use crate::csharp::directives;
use crate::csharp::tests::sample_files;

/// Every node but the root, whose range holds the space around the code.
fn nodes(tree: &Tree) -> Vec<String> {
    let (mut found, mut pending) = (Vec::new(), vec![(0, 0)]);
    while let Some((at, depth)) = pending.pop() {
        let entry = tree.entries[at];
        let (kind, field) = (entry.kind(), entry.field());
        found.push(format!(
            "{depth} {field} {kind} {}..{}",
            entry.start, entry.end
        ));
        pending.extend(children(&tree.entries, at).map(|child| (child, depth + 1)));
    }
    found.split_off(1)
}

/// The first node that the whole text's tree has and the pieces' tree lacks.
fn difference(parser: &Parser, source: &str) -> Option<String> {
    let whole = Parser::plain().parse(source).unwrap();
    let pieced = parser.parse(source).unwrap();
    assert_eq!(whole.errors, pieced.errors);
    let (whole, pieced) = (nodes(&whole), nodes(&pieced));
    let at = (0..whole.len().max(pieced.len())).find(|&at| whole.get(at) != pieced.get(at))?;
    Some(format!("{:?} became {:?}", whole.get(at), pieced.get(at)))
}

fn is_pieced(parser: &Parser, source: &str) -> bool {
    let deadline = Instant::now() + Duration::from_secs(MAX_PARSE_SECONDS);
    (Tokens::new(source).unwrap().zip(parser.forms.as_ref()))
        .is_some_and(|(tokens, forms)| pieces::parse(&tokens, forms, deadline).is_some())
}

#[test]
fn pieces_give_the_tree_of_the_whole_file() {
    let parser = Parser::default();
    let (files, mut pieced, mut differences) = (sample_files(), 0, Vec::new());
    for (name, mut text) in files.iter().cloned() {
        directives::apply(&mut text, &Default::default());
        pieced += usize::from(is_pieced(&parser, &text));
        differences.extend(difference(&parser, &text).map(|node| format!("{name}: {node}")));
    }
    println!("{pieced} of {} files were parsed in pieces", files.len());
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(pieced * 10 > files.len() * 9);
}

#[test]
fn code_that_only_looks_like_a_list_keeps_its_tree() {
    let parser = Parser::default();
    for statement in [
        "F(a < b, c > d, new Map<K, V>(), G<K, V>(1.5m, 2, 0x1F), \"x\"u8);",
        "F(from a in b orderby a.X, a.Y select a, 2);",
        "var x = p is Point(var a, var b, > 3) { X: 1, Y: 2 } q && G(a, b, c);",
        "var x = k switch { Pair(A.B, C.D) => F(1, 2, 3), _ => new { A = 1, B = 2 } };",
        "if (a) F(1, 2, 3); else { G(); H(); } do { G(); H(); } while (b); I();",
        "try { F(); G(); } catch (E e) when (e.X) { throw; } finally { H(); I(); } J();",
        "switch (a) { case 1: { F(); break; } case Of(1, 2, 3): default: return; } G();",
        "var m = new Map { { 1, 2, 3 }, { 4, 5, 6 }, } as Other; int[] n = { 1, 2, 3 };",
        "int Local(int a, params int[] b) { return a > (b[0] + b[1]) ? a : b?[0] ?? 0; }",
        "F($\"{a,3:x} {(b ? \"c\" : G(1, 2, 3))}\", @\"d\"\"\", \"\"\"e\"\"\", '\"', @class);",
        "F(\n#region r\n a, /* b */ c, d // e\n#endregion\n);",
    ] {
        let source = format!("using A; namespace B; class C {{ void M() {{ {statement} }} }}");
        assert!(is_pieced(&parser, &source), "{statement}");
        assert_eq!(difference(&parser, &source), None, "{statement}");
    }
}

#[test]
fn what_is_left_out_of_a_form_keeps_its_tree() {
    let parser = Parser::default();
    for member in [
        "bool A => (i + 1) < s.Length & s[i] == 'x' || b.C().D().E ?? f.G != null;",
        "int A => a.B ? c?.D.E : f is int? ? g[^1] : -h.I.J.K.L;",
        "object A => [a.B, .. c.D(), (e.F, g.H), new { I = j.K, l.M }];",
        "object A => from a in b.C.D() where a.E == f.G orderby a.H, a.I select a.J + k.L;",
        "object A => a.B switch { < 5 => c.D, > 6 when e.F => G<H, I>(j.K), _ => throw l.M };",
        "[A(B = 1), C] [return: D(e.F)] private static async Task<G.H?[]> I<J>(K<L, M> n = null) { }",
        "void M() { switch (a) { case B.C: var d = e.F(1.5, 1e-5, true); break; default: return; } }",
        "void M() { await a.B().C<D>(e).F(x => x.G > (h), y: z.A.B); a.B.C.D.E = @true; }",
        "void M() { switch (a) { case B when c ? d : e: case 2: if (f) { } while (g) { } goto case 3; default: default(H).I(); J: break; } }",
        "object A => new(b.C, d) ?? new (E, F)[3] ?? new (G, H)?[4];",
        "bool A => b is C d && e.F || g as H == i && j is not (K or L) { M: > 1 } || n is < 2;",
        "string A => $\" b {c.D}{this.E} {f,3:x.y} {G(1.5)} {{h}} \" + $\"\" + $\"i{ j }\\n{@k}{_}\";",
        "public static A operator +(A a, A b) => new(a.B + b.B, \"\"\"c\"\"\", '\\n');",
    ] {
        let source = format!("using N = O.P; class C {{ {member} }}");
        assert_eq!(difference(&parser, &source), None, "{member}");
    }
}

#[test]
fn a_tree_does_not_depend_on_what_was_parsed_before() {
    // In each pair, an item of the second inside its wrapper reads as the whole first.
    for pair in [
        ["enum A { X }", "enum B { P, Q, R, S }"],
        ["class A { int v; }", "class B { int p; int q; }"],
        ["class A(int x);", "class B(int p, int q);"],
        ["F(x);", "G(p, q, r, s);"],
        ["{ F(); }", "void G() { H(); I(); }"],
    ] {
        for order in [pair, [pair[1], pair[0]]] {
            let parser = Parser::default();
            for source in order {
                assert_eq!(difference(&parser, source), None, "{order:?}");
            }
        }
    }
}

#[test]
fn broken_code_is_parsed_whole() {
    for source in [
        "class C { void M() { F(1, , 2, 3); } }",
        "class C { void M() { F(1, ); } }",
        "class C { void M() { a = @ b; } }",
        "class C { void M() { a = new \"b\"(); } }",
        "class C { int A; int B C; int D; }",
        "class C { void M() { F(1; } }",
    ] {
        assert!(!is_pieced(&Parser::default(), source), "{source}");
        assert_eq!(difference(&Parser::default(), source), None);
    }
}

#[test]
fn a_chain_of_open_angles_is_refused_before_it_is_parsed() {
    for term in ["a < ", "a.b < c, "] {
        let source = format!("F({}a);", term.repeat(40_000));
        let limit = Parser::default().parse(&source).err();
        assert_eq!(limit.as_deref(), Some("1000 levels of nesting"));
    }
}
