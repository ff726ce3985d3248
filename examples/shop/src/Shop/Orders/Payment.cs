using System.ComponentModel.DataAnnotations.Schema;

namespace Shop.Orders;

/// <summary>One attempt to pay for an order.</summary>
public class Payment
{
    public int Id { get; set; }
    public int OrderId { get; set; }
    public PaymentMethod Method { get; set; }
    public int StateId { get; set; }
    public decimal Amount { get; set; }
    public Currency Currency { get; set; }
    public DateTime? PaidAt { get; set; }

    [NotMapped]
    public PaymentState State
    {
        get => (PaymentState)StateId;
        set => StateId = (int)value;
    }
}

public enum PaymentMethod
{
    Card,
    BankTransfer,
    CashOnDelivery,
}

public enum PaymentState
{
    Pending = 10,
    Captured = 20,
    Declined = 30,
    Refunded = 40,
}
