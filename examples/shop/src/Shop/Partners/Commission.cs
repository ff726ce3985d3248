namespace Shop.Partners;

/// <summary>What a partner earned on a referred order, in euros.</summary>
public class Commission
{
    public int Id { get; set; }
    public int PartnerId { get; set; }
    public int OrderId { get; set; }

    /// <summary>Steps from the buyer to the partner: 1 is the buyer's own referrer.</summary>
    public int Level { get; set; }

    public decimal Amount { get; set; }
}
