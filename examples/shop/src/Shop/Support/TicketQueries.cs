using System.Data;
using Dapper;

namespace Shop.Support;

public enum TicketTopic
{
    Other,
    Delivery,
    Refund,
    Account,
}

public class OpenTicket
{
    public int Id { get; set; }
    public TicketTopic Topic { get; set; }
    public string Subject { get; set; } = "";
    public decimal? OrderTotal { get; set; }
}

public class TicketQueries(IDbConnection connection)
{
    public Task<IEnumerable<OpenTicket>> Open(int userId) =>
        connection.QueryAsync<OpenTicket>(
            """
            SELECT t.Id, t.Topic, t.Subject, o.Total AS OrderTotal
            FROM dbo.Tickets AS t
            LEFT JOIN dbo.Orders AS o ON o.Id = t.OrderId
            WHERE t.UserId = @userId AND t.ClosedAt IS NULL
            """,
            new { userId });
}
