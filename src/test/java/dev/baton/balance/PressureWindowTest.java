package dev.baton.balance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;

class PressureWindowTest {
    private final PressureWindow window = new PressureWindow();

    @Test
    void thereIsNoPressureUntilTheWindowIsFull() {
        add(9, 0.5, 0.2, 0.1);
        assertThat(window.pressure()).isNull();
        add(1, 0.5, 0.2, 0.1);
        assertPressure(0.29);
    }

    @Test
    void unknownFiguresAreLeftOut() {
        add(10, Double.NaN, -1, Double.NaN);
        assertThat(window.pressure()).isNull();
        add(10, Double.NaN, 0.6, 0.2);
        assertPressure(0.4);
    }

    @Test
    void loneSpikesAreDroppedHoweverMany() {
        add(10, 0, 0, 0);
        for (int spikes = 0; spikes < 10; spikes++) {
            window.add(1);
            window.add(0);
        }
        assertPressure(0);
    }

    @Test
    void aLastingShiftCountsFromItsFirstSample() {
        add(10, 0, 0, 0);
        add(6, 1, 0, 0);
        assertPressure(0.4);
        add(10, 0, 0, 0);
        assertPressure(0);
    }

    @Test
    void aSmallDriftIsNotPublished() {
        add(10, 0.3, 0.3, 0.3);
        add(20, 0.34, 0.34, 0.34);
        assertPressure(0.3);
    }

    @Test
    void oneFigureHighForAWholeWindowIsUnhealthy() {
        add(10, 0.1, 0.1, 0);
        add(9, 0.1, 0.95, 0);
        assertThat(window.healthy()).isTrue();
        add(1, 0.1, 0.95, 0);
        assertThat(window.healthy()).isFalse();
        add(2, 0.1, 0.1, 0);
        assertThat(window.healthy()).isTrue();
    }

    @Test
    void figuresThatAreHighInTurnAreHealthy() {
        add(5, 0.1, 1, 0);
        add(5, 0.1, 0, 1);
        assertThat(window.healthy()).isTrue();
    }

    @Test
    void aUsersOwnPressureIsCappedAndGatesHealth() {
        for (int sample = 0; sample < 10; sample++) {
            window.add(7);
        }
        assertPressure(1);
        assertThat(window.healthy()).isFalse();
    }

    @Test
    void aColdNodeCountsAtTheMedianOfTheWarmOnes() {
        assertThat(PressureWindow.baseline(List.of())).isEqualTo(0.4);
        assertThat(PressureWindow.baseline(List.of(0.9, 0.1, 0.2))).isEqualTo(0.2);
    }

    private void add(int times, double cpu, double memory, double backlog) {
        for (int sample = 0; sample < times; sample++) {
            window.add(cpu, memory, backlog);
        }
    }

    private void assertPressure(double expected) {
        assertThat(window.pressure()).isCloseTo(expected, within(1e-9));
    }
}
