package dev.baton.balance;

import dev.baton.model.TaskBucket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Shares out tasks that have no holder. Every node computes the same answer from the same snapshot. */
public final class FairShares {
    private FairShares() {}

    /** How many of each free bucket {@code me} should preempt now. Buckets of which it gets none are left out. */
    public static Map<TaskBucket, Long> free(Cluster cluster, String me, Map<TaskBucket, Long> free) {
        Map<TaskBucket, Long> mine = new LinkedHashMap<>();
        int node = cluster.indexOf(me);
        if (node < 0) {
            return mine;
        }
        Map<Integer, List<TaskBucket>> bySize = new TreeMap<>(Comparator.reverseOrder());
        free.keySet().stream()
                .sorted(dealingOrder(cluster))
                .forEach(bucket -> bySize.computeIfAbsent(bucket.size(), size -> new ArrayList<>())
                        .add(bucket));
        long[] dealt = new long[cluster.peers().size()];
        bySize.forEach((size, buckets) -> {
            Cluster sized = cluster.ofSize(size);
            long[] weights = sized.weights();
            Arrays.setAll(weights, each -> weights[each] + dealt[each]);
            Dealer dealer = new Dealer(sized.peers(), weights);
            for (TaskBucket bucket : buckets) {
                long[] given = dealer.give(
                        cluster.takerSet(bucket.placement()), bucket.weight(), free.getOrDefault(bucket, 0L));
                Arrays.setAll(dealt, each -> dealt[each] + given[each] * bucket.weight());
                if (given[node] > 0) {
                    mine.put(bucket, given[node]);
                }
            }
        });
        return mine;
    }

    /**
     * The part of a share that goes into one batch. Buckets get like parts, so a long queue holds up no other. Each
     * goes first in its turn, or one whose payloads fill the batch would keep the others out.
     */
    public static Map<TaskBucket, Long> inOneBatch(Map<TaskBucket, Long> share, int batch, int turn) {
        List<Map.Entry<TaskBucket, Long>> buckets = new ArrayList<>(share.entrySet());
        Collections.rotate(buckets, -turn);
        Map<TaskBucket, Long> part = new LinkedHashMap<>();
        long room = batch;
        for (long most : new long[] {Math.max(1, batch / Math.max(1, share.size())), batch}) {
            for (Map.Entry<TaskBucket, Long> bucket : buckets) {
                long more = Math.min(room, Math.min(most, bucket.getValue()) - part.getOrDefault(bucket.getKey(), 0L));
                if (more > 0) {
                    part.merge(bucket.getKey(), more, Long::sum);
                    room -= more;
                }
            }
        }
        return part;
    }

    /** How many of a backlog of one-off jobs fall to {@code me}, counting those that each node already holds. */
    public static long oneOffs(List<Peer> takers, String me, Map<String, Long> held, long backlog) {
        List<Peer> peers = takers.stream()
                .filter(Peer::inService)
                .sorted(Cluster.BY_NUMBER)
                .toList();
        int node = peers.stream().map(Peer::name).toList().indexOf(me);
        if (node < 0) {
            return 0;
        }
        long[] jobs = peers.stream()
                .mapToLong(peer -> held.getOrDefault(peer.name(), 0L))
                .toArray();
        BitSet all = new BitSet();
        all.set(0, peers.size());
        return new Dealer(peers, jobs).give(all, 1, backlog)[node];
    }

    /** The node to which a new shard, counted from 0, is offered first. */
    public static Peer firstOffer(List<Peer> takers, long meanTaskId, int shard) {
        if (takers.isEmpty()) {
            throw new IllegalArgumentException("there is no node to offer a shard to");
        }
        return takers.stream().sorted(Cluster.BY_NUMBER).toList().get(Math.floorMod(meanTaskId + shard, takers.size()));
    }

    /** Tasks with little choice of node go first, then heavy ones, so that the rest can fill the gaps. */
    static Comparator<TaskBucket> dealingOrder(Cluster cluster) {
        return Comparator.<TaskBucket>comparingInt(
                        bucket -> cluster.takerSet(bucket.placement()).cardinality())
                .thenComparing(cluster.heaviestFirst());
    }
}
