namespace Shop.Catalog;

public class Warehouse
{
    public int Id { get; set; }
    public required string Name { get; set; }
    public int CountryId { get; set; }

    // Written by the logistics provider's import.
    public required string Status { get; set; }

    public List<Weekday> DispatchDays { get; set; } = [];
}

public enum Weekday
{
    Monday = 1,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

public class StockItem
{
    public int WarehouseId { get; set; }
    public int ProductId { get; set; }

    /// <summary>Units on the shelves, reserved ones included.</summary>
    public int OnHand { get; set; }

    public int Reserved { get; set; }
}
