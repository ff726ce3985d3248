using Microsoft.EntityFrameworkCore;
using Shop.Catalog;
using Shop.Customers;
using Shop.Orders;
using Shop.Partners;

namespace Shop.Data;

public class ShopContext(DbContextOptions<ShopContext> options) : DbContext(options)
{
    public DbSet<Address> Addresses => Set<Address>();
    public DbSet<Category> Categories => Set<Category>();
    public DbSet<Commission> Commissions => Set<Commission>();
    public DbSet<Country> Countries => Set<Country>();
    public DbSet<Coupon> Coupons => Set<Coupon>();
    public DbSet<Order> Orders => Set<Order>();
    public DbSet<OrderLine> OrderLines => Set<OrderLine>();
    public DbSet<Payment> Payments => Set<Payment>();
    public DbSet<Product> Products => Set<Product>();
    public DbSet<Role> Roles => Set<Role>();
    public DbSet<Shipment> Shipments => Set<Shipment>();
    public DbSet<User> Users => Set<User>();
    public DbSet<UserRole> UserRoles => Set<UserRole>();
    public DbSet<Warehouse> Warehouses => Set<Warehouse>();

    protected override void OnModelCreating(ModelBuilder model)
    {
        model.Entity<User>().HasQueryFilter(user => !user.IsDeleted);
        model.Entity<Product>().HasQueryFilter(product => !product.IsDeleted);

        model.Entity<UserRole>().HasKey(grant => new { grant.UserId, grant.RoleId });
        model.Entity<StockItem>().ToTable("Stock").HasKey(item => new { item.WarehouseId, item.ProductId });

        model.Entity<Order>().Property(order => order.Channel).HasConversion<string>();
        model.Entity<Payment>().Property(payment => payment.Method).HasConversion(
            method => method == PaymentMethod.Card ? "C" : method == PaymentMethod.BankTransfer ? "T" : "D",
            code => code == "C" ? PaymentMethod.Card : code == "T" ? PaymentMethod.BankTransfer : PaymentMethod.CashOnDelivery);
    }
}
