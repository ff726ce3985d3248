namespace Shop.Customers;

public class Address
{
    public int Id { get; set; }
    public int UserId { get; set; }
    public int CountryId { get; set; }

    /// <summary>As printed on the parcel label.</summary>
    public required string CountryName { get; set; }

    public string? Region { get; set; }
    public required string City { get; set; }
    public required string Street { get; set; }
    public string? PostalCode { get; set; }
}

public class Country
{
    public int Id { get; set; }
    public required string IsoCode { get; set; }
    public required string Name { get; set; }
}
