CREATE VIEW dbo.OrderSummaries
AS
SELECT o.Id AS OrderId,
       u.Email,
       o.Status,
       o.Total,
       o.Currency,
       CAST((SELECT SUM(l.Quantity) FROM dbo.OrderLines AS l WHERE l.OrderId = o.Id) AS int) AS Items
FROM dbo.Orders AS o
JOIN dbo.Users AS u ON u.Id = o.UserId;
GO

CREATE PROCEDURE dbo.SetPayoutState
    @PayoutId int,
    @NewState tinyint
AS
BEGIN
    SET NOCOUNT ON;
    UPDATE dbo.Payouts SET State = @NewState WHERE Id = @PayoutId;
END;
GO
