namespace Shop.Orders;

public class Order
{
    public int Id { get; set; }
    public int UserId { get; set; }
    public int? AddressId { get; set; }
    public int? CouponId { get; set; }
    public OrderStatus Status { get; set; }
    public SalesChannel Channel { get; set; }
    public decimal Total { get; set; }
    public Currency Currency { get; set; }
    public DateTime PlacedAt { get; set; }

    public Coupon? Coupon { get; set; }
    public List<OrderLine> Lines { get; } = [];
}

public enum OrderStatus
{
    /// <summary>A basket that was never checked out.</summary>
    Draft,
    Placed,
    Paid,
    Shipped,
    Completed,
    Cancelled = 9,
}

public enum SalesChannel
{
    Web,
    App,
    Phone,
}

public class OrderLine
{
    public int Id { get; set; }
    public int OrderId { get; set; }
    public int ProductId { get; set; }
    public int Quantity { get; set; }

    /// <summary>In the order's currency, before any coupon.</summary>
    public decimal UnitPrice { get; set; }
}

public class Coupon
{
    public int Id { get; set; }
    public required string Code { get; set; }
    public required string Unit { get; set; }
    public decimal Discount { get; set; }
    public DateOnly ExpiresOn { get; set; }
}
