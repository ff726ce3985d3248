namespace Shop.Customers;

public class Role
{
    public int Id { get; set; }
    public required string Name { get; set; }
}

public class UserRole
{
    public int UserId { get; set; }
    public int RoleId { get; set; }
    public DateTime GrantedAt { get; set; }

    public Role Role { get; set; } = null!;
}
