-- Made-up rows for the example, with the traps that `schemagloss profile` looks for.
-- Run it once, in a database that the scripts in db/ have just set up.

CREATE TABLE #Numbers (N int NOT NULL PRIMARY KEY);
GO

WITH Digits (D) AS (SELECT D FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS v (D))
INSERT INTO #Numbers (N)
SELECT 1 + a.D + 10 * b.D + 100 * c.D + 1000 * d.D
FROM Digits AS a CROSS JOIN Digits AS b CROSS JOIN Digits AS c CROSS JOIN Digits AS d;

INSERT INTO dbo.Countries (Id, IsoCode, Name)
VALUES (1, 'DE', N'Germany'), (2, 'PL', N'Poland'), (3, 'KZ', N'Kazakhstan');

-- Trap: IsBusinessman is 0 for everyone.
INSERT INTO dbo.Users (Email, FullName, Phone, PasswordHash, CountryId, ReferrerId, Status,
                       BusinessmanStatus, Subscriptions, IsDeleted)
SELECT CONCAT('user', N, '@example.com'),
       CONCAT('Test User ', N),
       CASE WHEN N % 4 > 0 THEN CONCAT('+1 555 01', 10 + N % 90) END,
       CONCAT('not-a-hash-', N),
       1 + N % 3,
       CASE WHEN N > 50 AND N % 5 = 0 THEN 1 + N % 50 END,
       CASE WHEN N % 40 = 0 THEN 2 WHEN N % 10 = 0 THEN 0 ELSE 1 END,
       CASE WHEN N % 500 = 0 THEN 2 WHEN N % 7 = 0 THEN 1 ELSE 0 END,
       N % 8,
       CASE WHEN N % 97 = 0 THEN 1 ELSE 0 END
FROM #Numbers WHERE N <= 4000 ORDER BY N;

INSERT INTO dbo.UserRoles (UserId, RoleId, GrantedAt)
SELECT N, CASE WHEN N <= 50 THEN 2 WHEN N <= 58 THEN 3 WHEN N <= 60 THEN 4 ELSE 1 END, '2024-03-01'
FROM #Numbers WHERE N <= 4000;

-- Traps: one country has three spellings, a missing region is sometimes '' and sometimes NULL,
-- and one city is written with and without its capital.
INSERT INTO dbo.Addresses (UserId, CountryId, CountryName, Region, City, Street, PostalCode)
SELECT N,
       1 + N % 3,
       CASE WHEN N % 3 = 1 THEN N'Poland' WHEN N % 3 = 2 THEN N'Kazakhstan'
            WHEN N % 30 = 0 THEN N'' WHEN N % 4 = 0 THEN N'Германия' ELSE N'Germany' END,
       CASE WHEN N % 11 = 0 THEN N'' WHEN N % 3 = 0 THEN N'Bavaria' WHEN N % 3 = 1 THEN N'Mazovia' END,
       CASE WHEN N % 3 = 1 THEN N'Warsaw' WHEN N % 3 = 2 THEN N'Almaty'
            WHEN N % 25 = 0 THEN N'munich' ELSE N'Munich' END,
       CONCAT(N, ' Example Street'),
       CAST(10000 + N AS varchar(12))
FROM #Numbers WHERE N <= 3000 ORDER BY N;

INSERT INTO dbo.Categories (ParentId, Name) VALUES (NULL, N'Kitchen');
INSERT INTO dbo.Categories (ParentId, Name) VALUES (NULL, N'Garden');
INSERT INTO dbo.Categories (ParentId, Name) VALUES (1, N'Knives');

-- Trap: nobody ever filled in FiscalCode.
INSERT INTO dbo.Products (CategoryId, Sku, Name, Kind, Price, Currency, IsDeleted)
SELECT 1 + N % 3, CONCAT('SKU-', 1000 + N), CONCAT('Product ', N),
       CASE WHEN N % 20 = 0 THEN 4 WHEN N % 9 = 0 THEN 2 ELSE 1 END,
       4.5 + N % 80, CASE WHEN N % 3 = 0 THEN 985 ELSE 978 END,
       CASE WHEN N % 50 = 0 THEN 1 ELSE 0 END
FROM #Numbers WHERE N <= 400 ORDER BY N;

-- Trap: Status holds letters that no code explains.
INSERT INTO dbo.Warehouses (Name, CountryId, Status, DispatchDays)
SELECT CONCAT('Depot ', N), 1 + N % 3,
       CASE N % 4 WHEN 0 THEN 'I' WHEN 1 THEN 'P' ELSE 'A' END,
       CASE WHEN N % 2 = 0 THEN N'[1,2,3,4,5]' ELSE N'[2,4]' END
FROM #Numbers WHERE N <= 60 ORDER BY N;

INSERT INTO dbo.Stock (WarehouseId, ProductId, OnHand, Reserved)
SELECT 1 + N % 60, N, N % 120, N % 3 FROM #Numbers WHERE N <= 400;

INSERT INTO dbo.Coupons (Code, Unit, Discount)
SELECT CONCAT('SAVE', N), CASE WHEN N % 2 = 0 THEN 'percent' ELSE 'amount' END, 5 + N
FROM #Numbers WHERE N <= 12 ORDER BY N;

-- Trap: some orders have the status 7, which OrderStatus no longer has.
INSERT INTO dbo.Orders (UserId, AddressId, CouponId, Status, Channel, Total, Currency)
SELECT 1 + N % 3000, 1 + N % 3000,
       CASE WHEN N % 13 = 0 THEN 1 + N % 12 END,
       CASE WHEN N % 250 = 0 THEN 7 WHEN N % 17 = 0 THEN 9 ELSE N % 5 END,
       CASE WHEN N % 19 = 0 THEN 'Phone' WHEN N % 3 = 0 THEN 'App' ELSE 'Web' END,
       10 + N % 300, CASE WHEN N % 3 = 1 THEN 985 ELSE 978 END
FROM #Numbers ORDER BY N;

INSERT INTO dbo.OrderLines (OrderId, ProductId, Quantity, UnitPrice)
SELECT N, 1 + N % 400, 1 + N % 4, 4.5 + N % 80 FROM #Numbers ORDER BY N;

INSERT INTO dbo.Payments (OrderId, Method, StateId, Amount, Currency, PaidAt)
SELECT N, SUBSTRING('CCTD', 1 + N % 4, 1), 10 * (1 + N % 7 % 4), 10 + N % 300,
       CASE WHEN N % 3 = 1 THEN 985 ELSE 978 END,
       CASE WHEN N % 7 % 4 = 1 THEN CAST('2024-04-02' AS date) END
FROM #Numbers WHERE N <= 6000 ORDER BY N;

INSERT INTO dbo.Shipments (OrderId, WarehouseId, Stage, TrackingNumber, DeliveredAt)
SELECT N, 1 + N % 60, N % 4,
       CASE WHEN N % 4 > 0 THEN CONCAT('RR', 100000000 + N, 'DE') END,
       CASE WHEN N % 4 = 2 THEN CAST('2024-04-09' AS date) END
FROM #Numbers WHERE N <= 4000 ORDER BY N;

INSERT INTO dbo.Commissions (PartnerId, OrderId, Level, Amount)
SELECT 1 + N % 50, N, 1 + N % 3, 0.5 + N % 20 FROM #Numbers WHERE N <= 900 ORDER BY N;

INSERT INTO dbo.Payouts (PartnerId, State, Amount, RequestedAt)
SELECT 1 + N % 50, 1 + N % 4, 50 + N, '2024-05-01' FROM #Numbers WHERE N <= 120 ORDER BY N;

INSERT INTO dbo.Tickets (UserId, OrderId, Topic, Subject, ClosedAt)
SELECT N, CASE WHEN N % 4 IN (1, 2) THEN N END, N % 4, CONCAT('Question ', N),
       CASE WHEN N % 5 > 0 THEN CAST('2024-05-06' AS date) END
FROM #Numbers WHERE N <= 350 ORDER BY N;

-- Trap: GiftCards stays empty.

DROP TABLE #Numbers;
GO
