using Microsoft.EntityFrameworkCore;
using Shop.Data;

namespace Shop.Orders;

public class DeliveryTracker(ShopContext db, TimeProvider clock)
{
    public async Task MarkDelivered(string trackingNumber)
    {
        var shipment = await db.Shipments.SingleAsync(s => s.TrackingNumber == trackingNumber);
        Advance(shipment, (int)DeliveryStage.Delivered);
        shipment.DeliveredAt = clock.GetUtcNow().UtcDateTime;
        await db.SaveChangesAsync();
    }

    private static void Advance(Shipment shipment, int stage)
    {
        shipment.Stage = stage;
    }
}
