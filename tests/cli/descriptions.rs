//! What the code's comments add to the prompt, and what they do not.

use crate::project::{Project, assert_contains};

const CODE: &str = r#"
using System;
using PetaPoco;

public enum Lid
{
    /// <summary>The open lid.</summary>
    Open,
    /// <summary>Nailed down for the voyage.</summary>
    Shut,
    /// <summary>Open</summary>
    Lost,
}

/// <summary>Represents a box</summary>
[TableName("Boxes")]
public class Box
{
    /// <summary>Gets or sets the entity identifier</summary>
    public int Id { get; set; }
    /// <summary>Gets or sets the width in millimetres</summary>
    public int Width { get; set; }
    /// <summary>Gets or sets the width in millimetres</summary>
    public int Height { get; set; }
    [Obsolete("Use Width.")]
    public int Size { get; set; }
    public Lid Lid { get; set; }
}"#;

#[test]
fn only_comments_that_say_something_reach_the_prompt() {
    let table = "CREATE TABLE Boxes (Id int, Width int, Height int, Size int, Lid int)";
    let project = Project::new(&[("code/Box.cs", CODE), ("db.sql", table)]);
    project
        .run("build --code code --schema db.sql --out out")
        .succeeds();
    let expected = "CREATE TABLE Boxes (
 Id int,
 Width int, -- The width in millimetres
 Height int,
 Size int, -- Obsolete: Use Width.
 Lid int -- 0=Open, 1=Shut (Nailed down for the voyage), 2=Lost
);";
    assert_contains(&project.read("out/prompt.txt"), expected);
}
