namespace Shop.Orders;

public class Shipment
{
    public int Id { get; set; }
    public int OrderId { get; set; }
    public int WarehouseId { get; set; }
    public int Stage { get; set; }
    public string? TrackingNumber { get; set; }
    public DateTime? DeliveredAt { get; set; }
}

public enum DeliveryStage
{
    Packing,
    WithCarrier,
    Delivered,
    Returned,
}
