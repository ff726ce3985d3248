using System.ComponentModel;

namespace Shop.Catalog;

public class Product
{
    public int Id { get; set; }
    public int CategoryId { get; set; }
    public required string Sku { get; set; }
    public required string Name { get; set; }
    public ProductKind Kind { get; set; }

    /// <summary>Today's list price. An order keeps its own in its lines.</summary>
    public decimal Price { get; set; }

    public Currency Currency { get; set; }
    public string? FiscalCode { get; set; }
    public bool IsDeleted { get; set; }
}

public enum ProductKind : byte
{
    Physical = 1,

    [Description("Downloaded, never shipped")]
    Digital = 2,

    [Obsolete("Sold as separate products.")]
    Bundle = 3,

    Service = 4,
}

public class Category
{
    public int Id { get; set; }
    public int? ParentId { get; set; }
    public required string Name { get; set; }
}
