package dev.baton.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedValuesTest {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            90s                     | 1m30s | PT90S
            1h30m                   | 1h30m | PT90M
            ' 1H  30M '             | 1h30m | PT90M
            1.5h                    | 1h30m | PT90M
            1 hour and 30 minutes   | 1h30m | PT90M
            2 days, 1 sec           | 2d1s  | P2DT1S
            250ms                   | 250ms | PT0.25S
            1500 ms                 | 1.5s  | PT1.5S
            1w                      | 7d    | P7D
            pt90s                   | 1m30s | PT90S
            0s                      | 0s    | PT0S
            """)
    void readsAndWritesDurations(String typed, String formatted, Duration expected) {
        assertThat(Durations.parse(typed)).isEqualTo(expected);
        assertThat(Durations.format(expected)).isEqualTo(formatted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30                     | needs a unit
            1h30                   | needs a unit
            1,5h                   | needs a unit
            -5s                    | is not a duration
            PT-5S                  | is not a duration
            P1M                    | is not a duration
            soon                   | is not a duration
            1 month                | has no fixed length
            3 parsecs              | unknown unit
            99999999999999999999d  | too long
            """)
    void refusesDurations(String typed, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(typed))
                .withMessageContaining(message);
    }

    @Test
    void formattedDurationsParseBack() {
        Random random = new Random(3);
        for (int i = 0; i < 2000; i++) {
            Duration duration = Duration.ofNanos(random.nextLong() >>> (1 + random.nextInt(63)));
            assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                | UTC
            ' utc '             | UTC
            z                   | UTC
            EUROPE/BERLIN       | Europe/Berlin
            america / new york  | America/New_York
            etc/gmt+5           | Etc/GMT+5
            +5:30               | +05:30
            utc -8              | UTC-08:00
            """)
    void readsZones(String typed, String id) {
        assertThat(Zones.parse(typed).getId()).isEqualTo(id);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            IST              | is an abbreviation
            est              | is an abbreviation
            CEST             | is an abbreviation
            America/New_Yrok | did you mean America/New_York?
            Tokyo            | did you mean Asia/Tokyo?
            Europe/Sydney    | did you mean Australia/Sydney?
            +25:00           | is not an offset
            wherever I am    | use a region such as
            """)
    void refusesZones(String typed, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Zones.parse(typed))
                .withMessageStartingWith("zone: ")
                .withMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2027-01-02T03:04:05Z                   | 2027-01-02T03:04:05Z
            2027-01-02t03:04:05.1234567z           | 2027-01-02T03:04:05.123456Z
            2027-01-02T03:04:05+0530               | 2027-01-01T21:34:05Z
            2027-01-02 03:04:05 -08:00             | 2027-01-02T11:04:05Z
            2027-01-02T03:04+01:00[Europe/Berlin]  | 2027-01-02T02:04:00Z
            2027-01-02 03:04 utc                   | 2027-01-02T03:04:00Z
            2027-01-02 03:04 America/Chicago       | 2027-01-02T09:04:00Z
            2027-01-02  3:04                       | 2027-01-02T08:04:00Z
            2027-01-02 12:04 am                    | 2027-01-02T05:04:00Z
            2027-01-02 3:04PM UTC                  | 2027-01-02T15:04:00Z
            2027/1/2                               | 2027-01-02T05:00:00Z
            2027-03-14 02:30                       | 2027-03-14T07:00:00Z
            2027-11-07 01:30                       | 2027-11-07T05:30:00Z
            """)
    void readsInstants(String typed, Instant expected) {
        assertThat(Instants.parse(typed, NEW_YORK)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01/02/2027            | is ambiguous
            1.2.27 09:00          | is ambiguous
            2027-02-30            | FEBRUARY 30
            2027-01-02 25:00      | HourOfDay
            2027-01-02 13:00 pm   | from 1 to 12
            2027-01-02 09:00 IST  | is an abbreviation
            2027-01-02-09:00      | is not a time
            9999-12-31 23:00      | outside the years
            tomorrow              | write it like
            """)
    void refusesInstants(String typed, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Instants.parse(typed, NEW_YORK))
                .withMessageContaining(message);
    }
}
