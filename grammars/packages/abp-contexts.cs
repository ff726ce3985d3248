// ASP.NET Boilerplate's contexts for EF Core, with the rows that they hide.
// Those for EF6 are read from this text too, with the names that `csharp/packages.rs` replaces.
using Abp.Application.Editions;
using Abp.Auditing;
using Abp.Authorization;
using Abp.Authorization.Roles;
using Abp.Authorization.Users;
using Abp.BackgroundJobs;
using Abp.Domain.Entities;
using Abp.EntityHistory;
using Abp.Localization;
using Abp.Notifications;
using Abp.Organizations;
using Microsoft.EntityFrameworkCore;

namespace Abp.EntityFrameworkCore
{
    public abstract class AbpDbContext : DbContext
    {
        protected override void OnModelCreating(ModelBuilder model)
        {
            foreach (var entity in model.Model.GetEntityTypes())
            {
                if (entity.BaseType != null || entity.IsOwned())
                    continue;
                var hides = typeof(ISoftDelete).IsAssignableFrom(entity.ClrType);
                var hasTenant = typeof(IMayHaveTenant).IsAssignableFrom(entity.ClrType)
                    || typeof(IMustHaveTenant).IsAssignableFrom(entity.ClrType);
                if (hides && hasTenant)
                    entity.SetQueryFilter(row => !row.IsDeleted && row.TenantId == CurrentTenantId);
                else if (hides)
                    entity.SetQueryFilter(row => !row.IsDeleted);
                else if (hasTenant)
                    entity.SetQueryFilter(row => row.TenantId == CurrentTenantId);
            }
        }
    }
}

namespace Abp.Zero.EntityFrameworkCore
{
    [Abridged]
    public abstract class AbpZeroCommonDbContext<TRole, TUser> : Abp.EntityFrameworkCore.AbpDbContext
    {
        public DbSet<TRole> Roles { get; set; }
        public DbSet<TUser> Users { get; set; }
        public DbSet<UserLogin> UserLogins { get; set; }
        public DbSet<UserLoginAttempt> UserLoginAttempts { get; set; }
        public DbSet<UserRole> UserRoles { get; set; }
        public DbSet<UserClaim> UserClaims { get; set; }
        public DbSet<RoleClaim> RoleClaims { get; set; }
        public DbSet<PermissionSetting> Permissions { get; set; }
        public DbSet<AuditLog> AuditLogs { get; set; }
        public DbSet<ApplicationLanguage> Languages { get; set; }
        public DbSet<ApplicationLanguageText> LanguageTexts { get; set; }
        public DbSet<OrganizationUnit> OrganizationUnits { get; set; }
        public DbSet<UserOrganizationUnit> UserOrganizationUnits { get; set; }
        public DbSet<OrganizationUnitRole> OrganizationUnitRoles { get; set; }
        public DbSet<TenantNotificationInfo> TenantNotifications { get; set; }
        public DbSet<UserNotificationInfo> UserNotifications { get; set; }
        public DbSet<EntityChange> EntityChanges { get; set; }
    }

    public abstract class AbpZeroCommonDbContext<TRole, TUser, TSelf> : AbpZeroCommonDbContext<TRole, TUser> { }

    public abstract class AbpZeroDbContext<TTenant, TRole, TUser, TSelf> : AbpZeroCommonDbContext<TRole, TUser, TSelf>
    {
        public DbSet<TTenant> Tenants { get; set; }
        public DbSet<Edition> Editions { get; set; }
        public DbSet<BackgroundJobInfo> BackgroundJobs { get; set; }
        public DbSet<UserAccount> UserAccounts { get; set; }
        public DbSet<NotificationInfo> Notifications { get; set; }
    }

    public abstract class AbpZeroDbContext<TTenant, TRole, TUser> : AbpZeroDbContext<TTenant, TRole, TUser, object> { }
}
