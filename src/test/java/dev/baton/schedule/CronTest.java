package dev.baton.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

class CronTest {
    private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    static Schedule.Recurring cron(String text, String zone) {
        return (Schedule.Recurring) Schedule.parse(text, zone, START);
    }

    @ParameterizedTest(name = "{0} in {1}: {4}")
    @CsvFileSource(resources = "/cron-cases.tsv", delimiter = '\t')
    void knownCases(String text, String zone, Instant after, String expected, String note) {
        if (expected.equals("REJECT")) {
            assertThatIllegalArgumentException().as(note).isThrownBy(() -> cron(text, zone));
        } else {
            assertThat(cron(text, zone).coming(after, 3))
                    .as(note)
                    .isEqualTo(Arrays.stream(expected.split(","))
                            .map(Instant::parse)
                            .toList());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            '  30\t2  * *   * '          | 30 2 * * *
            0, 30 9 * * monday - Friday  | 0,30 9 * * 1-5
            0 9 * january tues,THURS     | 0 9 * 1 2,4
            05 09 01 * ?                 | 5 9 1 * *
            @Daily                       | 0 0 * * *
            @midnight                    | 0 0 * * *
            @WEEKLY                      | 0 0 * * 0
            @annually                    | 0 0 1 1 *
            spring: @yearly              | 0 0 1 1 *
            Quartz : 0 0 9 ? * 2         | 0 9 * * mon
            SPRING:0 0 9 * * 2           | 0 9 * * tue
            0 0 9 ? * 2 *                | 0 9 * * mon
            quartz: 0 0 22-1 ? * FRI-MON | 0 22,23,0,1 * * 5,6,0,1
            quartz: 0 0 9 ? * L          | 0 9 * * sat
            spring: 0 */60 * * * *       | 0 * * * *
            0 0 9 13 * FRI               | 0 9 13 * 5
            0 0 9 ? * MON-FRI/2          | 0 9 * * 1,3,5
            0 9 * * 5L                   | 0 0 9 ? * FRIL
            """)
    void spellingsAgree(String typed, String plain) {
        assertThat(cron(typed, null).coming(START, 40))
                .hasSize(40)
                .isEqualTo(cron(plain, null).coming(START, 40));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            0 0 9 * * 2               | it is Mon in Quartz and Tue in Spring
            0 0 9 ? * 1-5             | Mon, Tue, Wed, Thu, Sun in Quartz and Mon, Tue, Wed, Thu, Fri in Spring
            0 0 9 ? * 6L              | last Fri in Quartz and last Sat in Spring
            0 0 9 ? * 6#3             | Fri#3 in Quartz and Sat#3 in Spring
            0 0 9 * * 0               | an error in Quartz and Sun in Spring
            0 0 9 * * */2             | Tue, Thu, Sat, Sun in Quartz and Mon, Wed, Fri, Sun in Spring
            0 0 9 * * 9               | weekday '9' is not a number from 0 to 7
            60 * * * *                | minute '60' is not a number from 0 to 59
            0 24 * * *                | hour '24' is not a number from 0 to 23
            0 0 0 * *                 | day of month '0' is not a number from 1 to 31
            0 0 * jam *               | month 'JAM' is not a number from 1 to 12 or a name
            1,,2 * * * *              | minute ''
            0 22-5 * * *              | hour '22-5' runs backwards
            */60 * * * *              | use @every
            0 0 0 L-31 * ?            | day of month 'L-31'
            0 0 0 ? * MON#6           | from 1 to 5 after the #
            0 0 0 L-30 2 ?            | never fires
            0 0 0 29 2 ? 2027         | never fires
            * * 2 ? 3 SUN#2           | the clocks of America/New_York skip that time
            0 0 0 1 1 ? 1969          | year '1969'
            quartz: 0 0 0 1 * MON     | write ? for the other
            quartz: 0 0 0 1 JAN/3 ?   | which Quartz ignores
            quartz: 0 0 * * *         | Quartz takes 6 fields
            spring: 0 0 0 * * * 2027  | Spring takes 6 fields
            CRON_TZ=UTC 0 0 * * *     | goes in the task's zone
            every day                 | is not 5 cron fields
            """)
    void errorsSayWhatIsWrong(String text, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cron(text, "America/New_York"))
                .withMessageStartingWith("schedule: ")
                .withMessageContaining(message);
    }

    @Test
    void endsWithItsYearsOrWithTheCalendar() {
        assertThat(cron("0 0 0 1 1 ? 2028,2030", null).coming(START, 5))
                .containsExactly(Instant.parse("2028-01-01T00:00:00Z"), Instant.parse("2030-01-01T00:00:00Z"));
        assertThat(cron("@yearly", "Europe/Berlin").next(Instant.parse("9999-12-31T23:00:00Z")))
                .isNull();
        assertThat(cron("* * * * * *", null).next(Instant.MAX)).isNull();
    }

    @Test
    void lastDayOfItsYearsStillGetsTheSecondPass() {
        assertThat(cron("0 */30 1 7 11 ? 2027", "America/New_York").coming(START, 9))
                .hasSize(4)
                .endsWith(Instant.parse("2027-11-07T06:30:00Z"));
    }

    @Test
    void findsARareDay() {
        assertThat(cron("spring: 0 0 0 29 2 MON", null).next(Instant.parse("2072-03-01T00:00:00Z")))
                .isEqualTo("2112-02-29T00:00:00Z");
    }

    @Test
    void latestDoesNotWalkThroughEveryInstant() {
        Schedule.Recurring everySecond = cron("* * * * * *", "Europe/Berlin");
        assertThat(everySecond.latest(START, Instant.parse("9000-06-01T10:00:00.7Z")))
                .isEqualTo("9000-06-01T10:00:00Z");
        assertThat(everySecond.latest(START, START)).isEqualTo(START);
        assertThat(everySecond.latest(START.plusNanos(1), START.plusMillis(999)))
                .isNull();
    }
}
