-- The tables of an online shop whose partners earn a commission on the orders that they refer.

CREATE TABLE dbo.Countries (
    Id      int           NOT NULL CONSTRAINT PK_Countries PRIMARY KEY,
    IsoCode char(2)       NOT NULL CONSTRAINT UQ_Countries_IsoCode UNIQUE,
    Name    nvarchar(100) NOT NULL
);

CREATE TABLE dbo.Users (
    Id                int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Users PRIMARY KEY,
    Email             nvarchar(256) NOT NULL CONSTRAINT UQ_Users_Email UNIQUE,
    FullName          nvarchar(200) NOT NULL,
    Phone             varchar(20)   NULL,
    PasswordHash      varchar(128)  NOT NULL,
    CountryId         int           NOT NULL CONSTRAINT FK_Users_Countries REFERENCES dbo.Countries (Id),
    ReferrerId        int           NULL,
    Status            int           NOT NULL,
    BusinessmanStatus int           NOT NULL CONSTRAINT DF_Users_BusinessmanStatus DEFAULT 0,
    IsBusinessman     bit           NOT NULL CONSTRAINT DF_Users_IsBusinessman DEFAULT 0,
    Subscriptions     int           NOT NULL CONSTRAINT DF_Users_Subscriptions DEFAULT 0,
    IsDeleted         bit           NOT NULL CONSTRAINT DF_Users_IsDeleted DEFAULT 0,
    CreatedAt         datetime2(0)  NOT NULL CONSTRAINT DF_Users_CreatedAt DEFAULT GETUTCDATE()
);

CREATE TABLE dbo.Roles (
    Id   int          NOT NULL CONSTRAINT PK_Roles PRIMARY KEY,
    Name nvarchar(50) NOT NULL
);

CREATE TABLE dbo.UserRoles (
    UserId    int          NOT NULL CONSTRAINT FK_UserRoles_Users REFERENCES dbo.Users (Id),
    RoleId    int          NOT NULL CONSTRAINT FK_UserRoles_Roles REFERENCES dbo.Roles (Id),
    GrantedAt datetime2(0) NOT NULL,
    CONSTRAINT PK_UserRoles PRIMARY KEY (UserId, RoleId)
);

CREATE TABLE dbo.Addresses (
    Id          int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Addresses PRIMARY KEY,
    UserId      int           NOT NULL CONSTRAINT FK_Addresses_Users REFERENCES dbo.Users (Id),
    CountryId   int           NOT NULL CONSTRAINT FK_Addresses_Countries REFERENCES dbo.Countries (Id),
    CountryName nvarchar(100) NOT NULL,
    Region      nvarchar(100) NULL,
    City        nvarchar(100) NOT NULL,
    Street      nvarchar(200) NOT NULL,
    PostalCode  varchar(12)   NULL
);

CREATE TABLE dbo.Categories (
    Id       int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Categories PRIMARY KEY,
    ParentId int           NULL CONSTRAINT FK_Categories_Parent REFERENCES dbo.Categories (Id),
    Name     nvarchar(100) NOT NULL
);

CREATE TABLE dbo.Products (
    Id         int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Products PRIMARY KEY,
    CategoryId int            NOT NULL CONSTRAINT FK_Products_Categories REFERENCES dbo.Categories (Id),
    Sku        varchar(32)    NOT NULL CONSTRAINT UQ_Products_Sku UNIQUE,
    Name       nvarchar(200)  NOT NULL,
    Kind       tinyint        NOT NULL,
    Price      decimal(18, 2) NOT NULL,
    Currency   smallint       NOT NULL,
    FiscalCode varchar(20)    NULL,
    IsDeleted  bit            NOT NULL CONSTRAINT DF_Products_IsDeleted DEFAULT 0
);

CREATE TABLE dbo.Warehouses (
    Id           int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Warehouses PRIMARY KEY,
    Name         nvarchar(100) NOT NULL,
    CountryId    int           NOT NULL CONSTRAINT FK_Warehouses_Countries REFERENCES dbo.Countries (Id),
    Status       char(1)       NOT NULL,
    DispatchDays nvarchar(100) NOT NULL
);

CREATE TABLE dbo.Stock (
    WarehouseId int NOT NULL CONSTRAINT FK_Stock_Warehouses REFERENCES dbo.Warehouses (Id),
    ProductId   int NOT NULL CONSTRAINT FK_Stock_Products REFERENCES dbo.Products (Id),
    OnHand      int NOT NULL,
    Reserved    int NOT NULL,
    CONSTRAINT PK_Stock PRIMARY KEY (WarehouseId, ProductId)
);

CREATE TABLE dbo.Coupons (
    Id        int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Coupons PRIMARY KEY,
    Code      varchar(20)    NOT NULL CONSTRAINT UQ_Coupons_Code UNIQUE,
    Unit      varchar(8)     NOT NULL CONSTRAINT CK_Coupons_Unit CHECK (Unit IN ('percent', 'amount')),
    Discount  decimal(18, 2) NOT NULL,
    ExpiresOn date           NOT NULL CONSTRAINT DF_Coupons_ExpiresOn DEFAULT '9999-12-31'
);

CREATE TABLE dbo.Orders (
    Id        int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Orders PRIMARY KEY,
    UserId    int            NOT NULL CONSTRAINT FK_Orders_Users REFERENCES dbo.Users (Id),
    AddressId int            NULL CONSTRAINT FK_Orders_Addresses REFERENCES dbo.Addresses (Id),
    CouponId  int            NULL,
    Status    int            NOT NULL,
    Channel   varchar(16)    NOT NULL,
    Total     decimal(18, 2) NOT NULL,
    Currency  smallint       NOT NULL,
    PlacedAt  datetime2(0)   NOT NULL CONSTRAINT DF_Orders_PlacedAt DEFAULT GETUTCDATE()
);

CREATE TABLE dbo.OrderLines (
    Id        int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_OrderLines PRIMARY KEY,
    OrderId   int            NOT NULL CONSTRAINT FK_OrderLines_Orders REFERENCES dbo.Orders (Id),
    ProductId int            NOT NULL CONSTRAINT FK_OrderLines_Products REFERENCES dbo.Products (Id),
    Quantity  int            NOT NULL,
    UnitPrice decimal(18, 2) NOT NULL,
    CONSTRAINT UQ_OrderLines UNIQUE (OrderId, ProductId)
);

CREATE TABLE dbo.Payments (
    Id       int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Payments PRIMARY KEY,
    OrderId  int            NOT NULL CONSTRAINT FK_Payments_Orders REFERENCES dbo.Orders (Id),
    Method   char(1)        NOT NULL,
    StateId  int            NOT NULL,
    Amount   decimal(18, 2) NOT NULL,
    Currency smallint       NOT NULL,
    PaidAt   datetime2(0)   NULL
);

CREATE TABLE dbo.Shipments (
    Id             int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Shipments PRIMARY KEY,
    OrderId        int          NOT NULL CONSTRAINT FK_Shipments_Orders REFERENCES dbo.Orders (Id),
    WarehouseId    int          NOT NULL CONSTRAINT FK_Shipments_Warehouses REFERENCES dbo.Warehouses (Id),
    Stage          int          NOT NULL,
    TrackingNumber varchar(40)  NULL,
    DeliveredAt    datetime2(0) NULL
);

CREATE TABLE dbo.Commissions (
    Id        int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Commissions PRIMARY KEY,
    PartnerId int            NOT NULL CONSTRAINT FK_Commissions_Users REFERENCES dbo.Users (Id),
    OrderId   int            NOT NULL CONSTRAINT FK_Commissions_Orders REFERENCES dbo.Orders (Id),
    Level     int            NOT NULL,
    Amount    decimal(18, 2) NOT NULL
);

CREATE TABLE dbo.Payouts (
    Id          int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Payouts PRIMARY KEY,
    PartnerId   int            NOT NULL CONSTRAINT FK_Payouts_Users REFERENCES dbo.Users (Id),
    State       tinyint        NOT NULL,
    Amount      decimal(18, 2) NOT NULL,
    RequestedAt datetime2(0)   NOT NULL
);

CREATE TABLE dbo.Tickets (
    Id       int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_Tickets PRIMARY KEY,
    UserId   int           NOT NULL CONSTRAINT FK_Tickets_Users REFERENCES dbo.Users (Id),
    OrderId  int           NULL,
    Topic    int           NOT NULL,
    Subject  nvarchar(200) NOT NULL,
    ClosedAt datetime2(0)  NULL
);

CREATE TABLE dbo.GiftCards (
    Id      int IDENTITY(1, 1) NOT NULL CONSTRAINT PK_GiftCards PRIMARY KEY,
    Code    varchar(20)    NOT NULL,
    Balance decimal(18, 2) NOT NULL
);
GO

EXEC sp_addextendedproperty N'MS_Description', N'After the coupon, with tax and delivery',
    N'SCHEMA', N'dbo', N'TABLE', N'Orders', N'COLUMN', N'Total';
EXEC sp_addextendedproperty N'MS_Description', N'Recounted every night',
    N'SCHEMA', N'dbo', N'TABLE', N'Stock';
GO
