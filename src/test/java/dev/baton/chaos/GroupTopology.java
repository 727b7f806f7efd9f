package dev.baton.chaos;

import dev.baton.chaos.Workload.Verdict;
import dev.baton.store.mysql.PrimaryFinder;
import dev.baton.testing.ServerGroup;
import dev.baton.testing.TcpProxy;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Three members in Group Replication. Nodes have a URL that lists them all, and must find the primary by themselves. */
final class GroupTopology implements Topology {
    private static final String ON_A_PLAIN_POOL = "gamma";
    private static final String PLAIN_OPTIONS =
            "&connectTimeout=500&secondsBeforeRetrySource=0&queriesBeforeRetrySource=0";

    private final ServerGroup servers = new ServerGroup();
    private final Resumptions resumptions = new Resumptions(servers);
    private final String applicationsUrl = ServerGroup.url(servers.route())
            + "&connectTimeout=1000&socketTimeout=30000&retriesAllDown=2&logger=NullLogger";
    private final PrimaryFinder applicationsPrimary = new PrimaryFinder();

    @Override
    public TestDatabase db() {
        return servers.db();
    }

    @Override
    public Network network(String node) {
        List<TcpProxy> route = servers.route();
        boolean plain = node.equals(ON_A_PLAIN_POOL);
        String url = ServerGroup.url(route) + (plain ? PLAIN_OPTIONS : "") + resumptions.watch(node);
        return new Network(url, route, plain);
    }

    @Override
    public Connection connect() throws SQLException {
        return applicationsPrimary.lead(DriverManager.getConnection(applicationsUrl, db().user(), db().password()));
    }

    @Override
    public List<Fault> faults() {
        return List.of(Fault.SET_AS_PRIMARY, Fault.KILL_PRIMARY, Fault.CUT_FROM_PEERS, Fault.CUT_FROM_ALL);
    }

    /** Half of the faults are hasty: the group expels its primary with no delay, or the switch ends open transactions. */
    @Override
    public void suffer(Fault fault, Duration length, int choice, List<String> inPeace) {
        servers.mend();
        int former = servers.primary();
        boolean hasty = choice % 2 == 0;
        List<String> witnesses = resumptions.witnesses(inPeace);
        servers.expelAtOnce(hasty);
        CompletableFuture<Void> timing = resumptions.time(fault.words + (hasty ? ", hasty" : ""), former, witnesses);
        switch (fault) {
            case SET_AS_PRIMARY -> servers.switchTo((former + 1 + choice / 2 % 2) % 3, hasty);
            case KILL_PRIMARY -> servers.kill(former);
            case CUT_FROM_PEERS -> servers.cutOffFromPeers(former);
            case CUT_FROM_ALL -> {
                servers.cutOffFromPeers(former);
                servers.cutOffFromClients(former);
            }
            default -> throw new IllegalArgumentException(fault + " does not strike a group");
        }
        timing.join();
        servers.mend();
        servers.expelAtOnce(false);
    }

    @Override
    public void judge(Verdict verdict) {
        resumptions.judge(verdict);
    }

    @Override
    public void close() {
        servers.close();
    }
}
