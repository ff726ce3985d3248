using System.Data;
using Dapper;

namespace Shop.Partners;

public enum PayoutState : byte
{
    Requested = 1,
    Approved = 2,
    Sent = 3,
    Rejected = 4,
}

// Payouts have no entity: they are older than the move to EF Core.
public class PayoutRepository(IDbConnection connection)
{
    public Task Approve(int payoutId) => SetState(payoutId, PayoutState.Approved);

    public Task Reject(int payoutId) => SetState(payoutId, PayoutState.Rejected);

    private Task SetState(int payoutId, PayoutState state) =>
        connection.ExecuteAsync(
            "dbo.SetPayoutState",
            new { PayoutId = payoutId, NewState = (byte)state },
            commandType: CommandType.StoredProcedure);
}
