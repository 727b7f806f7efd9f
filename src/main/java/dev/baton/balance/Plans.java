package dev.baton.balance;

import dev.baton.model.Pile;
import dev.baton.model.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * The moves that carry out a command. A plan is the rule itself, played ahead with no margin, so the rule has nothing
 * to undo. It moves {@code limit} tasks at most: plan again on a fresh snapshot until the plan is empty.
 */
public final class Plans {
    private static final BiPredicate<String, Pile> ANY = (holder, pile) -> true;

    private interface Turn {
        List<Move> of(Cluster cluster, int candidate, long limit);
    }

    private Plans() {}

    /** Gives every node its share. */
    public static List<Move> rebalance(Cluster cluster, long limit) {
        return play(
                cluster,
                limit,
                List.of(
                        (now, node, left) -> new Round(now, node, 0, ANY, left).fill(),
                        (now, node, left) -> new Round(now, node, 0, ANY, left).evenOut()));
    }

    /** Brings one node down to its share. The snapshot must show its lowered capacity. */
    public static List<Move> shed(Cluster cluster, String node, long limit) {
        return play(
                cluster,
                limit,
                List.of(
                        (now, to, left) -> new Round(now, to, 0, surplusOf(now, node), left).fill(),
                        (now, to, left) -> new Round(now, to, 0, surplusOf(now, node), 1).evenOut()));
    }

    /** Fills the thieves up to the level. */
    public static List<Move> steal(Cluster cluster, Set<String> thieves, long limit) {
        Turn fill = (now, node, left) ->
                thieves.contains(now.peer(node).name()) ? new Round(now, node, 0, ANY, left).fill() : List.of();
        return play(cluster, limit, List.of(fill));
    }

    /** The {@code n} lightest nodes in service, lightest first. Unhealthy ones, which take little, come last. */
    public static List<String> lightest(Cluster cluster, int n) {
        return lightestFirst(cluster).stream()
                .map(cluster::peer)
                .sorted(Comparator.comparing(peer -> !peer.healthy()))
                .limit(n)
                .map(Peer::name)
                .toList();
    }

    private static BiPredicate<String, Pile> surplusOf(Cluster cluster, String node) {
        return (holder, pile) -> holder.equals(node)
                && Loads.below(cluster.level(pile.placement()), cluster.load(cluster.indexOf(node)));
    }

    /** Gives all nodes the first kind of turn until it moves nothing, and only then the next kind. */
    private static List<Move> play(Cluster start, long limit, List<Turn> turns) {
        Map<Pile, long[]> gains = new LinkedHashMap<>();
        Cluster now = start;
        long left = limit;
        for (int kind = 0; kind < turns.size() && left > 0; ) {
            long before = left;
            for (int node : lightestFirst(now)) {
                List<Move> moves = left > 0 ? turns.get(kind).of(now, node, left) : List.of();
                for (Move move : moves) {
                    long[] gain = gains.computeIfAbsent(
                            move.pile(), pile -> new long[start.peers().size()]);
                    gain[start.indexOf(move.from())] -= move.count();
                    gain[node] += move.count();
                    left -= move.count();
                }
                now = moves.isEmpty() ? now : now.after(moves);
            }
            kind = left < before ? 0 : kind + 1;
        }
        List<Move> plan = new ArrayList<>();
        gains.forEach((pile, gain) -> plan.addAll(direct(start, pile, gain)));
        return plan;
    }

    /** Pairs those who lose with those who gain, so that a task that was passed on in play moves only once. */
    private static List<Move> direct(Cluster cluster, Pile pile, long[] gain) {
        List<Move> moves = new ArrayList<>();
        int to = 0;
        for (int from = 0; from < gain.length; from++) {
            while (gain[from] < 0) {
                while (gain[to] <= 0) {
                    to++;
                }
                long count = Math.min(-gain[from], gain[to]);
                gain[from] += count;
                gain[to] -= count;
                moves.add(new Move(
                        cluster.peer(from).name(),
                        cluster.peer(to).name(),
                        pile,
                        count,
                        Reason.COMMAND,
                        cluster.load(from),
                        cluster.load(to),
                        true));
            }
        }
        return moves;
    }

    private static List<Integer> lightestFirst(Cluster cluster) {
        return IntStream.range(0, cluster.peers().size())
                .filter(node -> cluster.peer(node).inService())
                .boxed()
                .sorted(Comparator.comparingDouble(cluster::load))
                .toList();
    }
}
