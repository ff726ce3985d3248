namespace Shop.Customers;

/// <summary>A registered person. Customers, partners and staff differ only by their roles.</summary>
public class User
{
    public int Id { get; set; }
    public required string Email { get; set; }

    /// <summary>Gets or sets the full name.</summary>
    public required string FullName { get; set; }

    public string? Phone { get; set; }
    public required string PasswordHash { get; set; }
    public int CountryId { get; set; }

    /// <summary>The partner whose link brought this user.</summary>
    public int? ReferrerId { get; set; }

    public UserStatus Status { get; set; }

    /// <summary>Sole-trader tax status. It decides how much tax is withheld from a payout.</summary>
    public BusinessmanStatus BusinessmanStatus { get; set; }

    [Obsolete("Replaced by BusinessmanStatus.")]
    public bool IsBusinessman { get; set; }

    public Subscriptions Subscriptions { get; set; }
    public bool IsDeleted { get; set; }
    public DateTime CreatedAt { get; set; }

    public Country Country { get; set; } = null!;
    public User? Referrer { get; set; }
    public List<UserRole> Roles { get; } = [];
}

public enum UserStatus
{
    Unconfirmed,
    Active,
    Blocked,
}

public enum BusinessmanStatus
{
    None,
    Active,

    /// <summary>Payouts are held.</summary>
    Suspended,
}

[Flags]
public enum Subscriptions
{
    None = 0,
    Newsletter = 1 << 0,
    PriceDrops = 1 << 1,
    DeliverySms = 1 << 2,
}
