INSERT INTO dbo.Roles (Id, Name)
VALUES (1, N'Customer'),
       (2, N'Partner'),
       (3, N'Support'),
       (4, N'Administrator');
GO
