package dev.baton.balance;

import static dev.baton.balance.World.LIGHT;
import static dev.baton.balance.World.bucket;
import static dev.baton.balance.World.holding;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.TaskBucket;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairSharesTest {
    @Test
    void freeTasksFillUpToTheLevelThatCountsThem() {
        Cluster cluster = holding(100, 50, 400).cluster();
        Map<TaskBucket, Long> free = Map.of(LIGHT, 150L);
        assertThat(FairShares.free(cluster, "n0", free)).isEqualTo(Map.of(LIGHT, 50L));
        assertThat(FairShares.free(cluster, "n1", free)).isEqualTo(Map.of(LIGHT, 100L));
        assertThat(FairShares.free(cluster, "n2", free)).isEmpty();
    }

    @Test
    void lightTasksFillTheGapsThatHeavyOnesLeave() {
        Cluster cluster = holding(0, 0).cluster();
        Map<TaskBucket, Long> free = Map.of(LIGHT, 100L, bucket(100), 3L);
        assertThat(FairShares.free(cluster, "n0", free)).isEqualTo(Map.of(bucket(100), 2L));
        assertThat(FairShares.free(cluster, "n1", free)).isEqualTo(Map.of(bucket(100), 1L, LIGHT, 100L));
    }

    @Test
    void aNodeThatIsAloneTakesEverything() {
        Map<TaskBucket, Long> free = Map.of(LIGHT, 1_000_000L);
        assertThat(FairShares.free(holding(7).cluster(), "n0", free)).isEqualTo(free);
    }

    @Test
    void sixtyJobsAtOnceGiveTwentyEach() {
        List<Peer> peers = holding(0, 0, 0).peers;
        assertThat(peers).allMatch(peer -> FairShares.oneOffs(peers, peer.name(), Map.of(), 60) == 20);
    }

    @Test
    void sixtyJobsOneByOneGiveTwentyEach() {
        List<Peer> peers = holding(0, 0, 0).peers;
        Map<String, Long> held = new HashMap<>();
        for (int job = 0; job < 60; job++) {
            Map<String, Long> seen = Map.copyOf(held);
            peers.forEach(peer -> held.merge(peer.name(), FairShares.oneOffs(peers, peer.name(), seen, 1), Long::sum));
        }
        assertThat(held.values()).containsExactly(20L, 20L, 20L);
    }

    @Test
    void jobsGoByCapacityAndCountWhatIsHeld() {
        List<Peer> peers = new World().join(8).join(4).join(2).peers;
        assertThat(peers.stream().map(peer -> FairShares.oneOffs(peers, peer.name(), Map.of("n1", 30L), 110)))
                .containsExactly(80L, 10L, 20L);
    }

    @Test
    void shardsAreOfferedInTurnFromTheMeanId() {
        List<Peer> peers = holding(0, 0, 0).peers;
        List<Peer> unsorted = List.of(peers.get(2), peers.get(0), peers.get(1));
        assertThat(IntStream.range(0, 4)
                        .mapToObj(shard ->
                                FairShares.firstOffer(unsorted, 11, shard).name()))
                .containsExactly("n2", "n0", "n1", "n2");
    }

    @Test
    void aLongQueueOfFreeTasksLeavesRoomInTheBatchForAShortOne() {
        Map<TaskBucket, Long> share = new LinkedHashMap<>();
        share.put(World.bucket(2), 5000L);
        share.put(World.LIGHT, 3L);
        assertThat(FairShares.inOneBatch(share, 999, 0)).isEqualTo(Map.of(World.bucket(2), 996L, World.LIGHT, 3L));
        assertThat(FairShares.inOneBatch(share, 2, 0)).isEqualTo(Map.of(World.bucket(2), 1L, World.LIGHT, 1L));
        assertThat(List.of(0, 1, 2))
                .flatMap(turn -> FairShares.inOneBatch(share, 1, turn).keySet())
                .containsExactly(World.bucket(2), World.LIGHT, World.bucket(2));
    }
}
