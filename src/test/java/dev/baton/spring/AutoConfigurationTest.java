package dev.baton.spring;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.baton.BatonBuilder;
import dev.baton.Jackson2Mapper;
import dev.baton.PayloadMapper;
import dev.baton.Run;
import dev.baton.Task;
import dev.baton.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/** What needs no whole application. {@code scripts/check-release} runs the one in {@code src/it} on each Boot line. */
class AutoConfigurationTest {
    private static final TestDatabase DB = TestDatabase.migrated();

    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    @AfterEach
    void stop() {
        context.close();
        DB.update("DELETE FROM baton_tasks");
    }

    @AfterAll
    static void drop() {
        DB.close();
    }

    private void start(Map<String, Object> properties, Class<?>... beans) {
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
        context.getBeanFactory().registerSingleton("dataSource", DB.dataSource());
        context.register(PropertyPlaceholderAutoConfiguration.class, BatonAutoConfiguration.class);
        Stream.of(beans).forEach(context::register);
        context.refresh();
    }

    static class Talker {
        @BatonHandler
        void talk() {
            LoggerFactory.getLogger(Talker.class).warn("all is well");
        }
    }

    @Test
    @ResourceLock("log capture")
    void aPropertyPutsWhatAHandlerLogsIntoItsOutput() {
        start(Map.of("baton.capture-logs", "true"), Talker.class);
        context.getBean(BatonTemplate.class).enqueue(Task.once("talk"));
        await().untilAsserted(() -> assertThat(DB.string("SELECT output FROM baton_runs WHERE handler = 'talk'"))
                .endsWith("Talker: all is well"));
    }

    record Sale(long unitPrice) {}

    static class Till {
        @BatonHandler
        void sell(Sale sale, Run run) {
            run.output(sale.unitPrice() + " from " + run.payload());
        }
    }

    static class WithJackson2 {
        /** It depends on the template, as a serializer in it may. */
        @Bean
        ObjectMapper jackson2(BatonTemplate template) {
            return new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
        }
    }

    static class WithJackson3 extends WithJackson2 {
        @Bean
        JsonMapper jackson3() {
            return JsonMapper.builder()
                    .propertyNamingStrategy(tools.jackson.databind.PropertyNamingStrategies.KEBAB_CASE)
                    .build();
        }
    }

    static class WithPayloadMapper extends WithJackson3 {
        @Bean
        PayloadMapper payloads() {
            return new Jackson2Mapper(
                    new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.LOWER_CASE));
        }
    }

    static Stream<Arguments> mappers() {
        return Stream.of(
                Arguments.of(Object.class, "unitPrice"),
                Arguments.of(WithJackson2.class, "unit_price"),
                Arguments.of(WithJackson3.class, "unit-price"),
                Arguments.of(WithPayloadMapper.class, "unitprice"));
    }

    @ParameterizedTest
    @MethodSource("mappers")
    void payloadsGoThroughTheApplicationsMapper(Class<?> beans, String property) {
        start(Map.of("baton.name", property), Till.class, beans);
        context.getBean(BatonTemplate.class).enqueue(Task.once("sell").json(new Sale(7)));
        await().untilAsserted(() -> assertThat(DB.string(
                        "SELECT output FROM baton_runs WHERE handler = 'sell' AND node = ? ORDER BY id DESC LIMIT 1",
                        property))
                .isEqualTo("7 from {\"" + property + "\":7}"));
    }

    static class Full {
        @BatonHandler("${who}")
        @BatonTask(
                name = "a",
                schedule = "${when}",
                zone = " europe/berlin",
                calendar = "weekdays",
                roll = "Next",
                payload = "7",
                misfire = "SKIP",
                delivery = "at-most-once",
                maxAttempts = "3",
                timeout = "1h30m",
                grace = "5s",
                priority = "2",
                weight = "9",
                tag = "gpu",
                pin = "n1",
                shards = "2")
        @BatonTask(name = "m", schedule = "@manual", payload = "9")
        @BatonTask(schedule = "@every 1h", payload = "8", revision = "6", tag = "${unset:}")
        void work(long number, Run run) {
            run.output("got " + number);
        }
    }

    @Test
    void appliesPropertiesAndAnnotations() {
        start(
                Map.of(
                        "who",
                        "worker",
                        "when",
                        "0 6 * * *",
                        "baton.name",
                        "n1",
                        "baton.number",
                        "7",
                        "baton.capacity",
                        "2.5",
                        "baton.threads",
                        "3",
                        "baton.tags",
                        "gpu, eu",
                        "baton.allow",
                        "SQL",
                        "baton.limits.worker",
                        "1",
                        "baton.revision",
                        "5"),
                Full.class);
        assertThat(
                        DB.string(
                                "SELECT CONCAT_WS(' ', number, capacity, threads, tags, handlers) FROM baton_nodes WHERE name = 'n1'"))
                .isEqualTo("7 2.5 3 eu,gpu,n1 flow,log,noop,sleep,sql,worker");
        assertThat(DB.column(String.class, """
                SELECT CONCAT_WS(' ', name, handler, schedule, zone, payload, misfire, delivery, max_attempts,
                  timeout_seconds, grace_seconds, priority, weight, tag, pin, shards, revision, calendar, roll)
                FROM baton_tasks WHERE shard = 0 ORDER BY name"""))
                .containsExactly(
                        "a worker 0 6 * * * Europe/Berlin 7 skip at_most_once 3 5400 5 2 9 gpu n1 2 5 weekdays next",
                        "m worker @manual UTC 9 once at_least_once 0 1 5 skip",
                        "worker worker @every 1h UTC 8 once at_least_once 0 1 6 skip");
        await().until(() -> DB.count("SELECT COUNT(*) FROM baton_runs WHERE output = 'got 8'") == 1);
    }

    static class BadCron {
        @BatonTask(schedule = "61 * * * *")
        void work() {}
    }

    static class OneOff {
        @BatonTask(schedule = "${unset:}")
        void work() {}
    }

    static class Unresolved {
        @BatonTask(schedule = "${unset}")
        void work() {}
    }

    static class BadNumber {
        @BatonTask(schedule = "@daily", shards = "many")
        void work() {}
    }

    static class OutOfRange {
        @BatonTask(schedule = "@daily", weight = "0")
        void work() {}
    }

    static class NoPayload {
        @BatonTask(schedule = "@daily")
        void work(Long id) {}
    }

    static class TwoPayloads {
        @BatonHandler
        void work(String one, String two) {}
    }

    static class Generic {
        @BatonHandler
        void work(List<Long> ids) {}
    }

    static class Later {
        @BatonHandler
        CompletableFuture<Void> work() {
            return new CompletableFuture<>();
        }
    }

    static class SameHandler {
        @BatonHandler
        void work() {}

        @BatonHandler("WORK")
        void workToo() {}
    }

    static class SameTask {
        @BatonTask(schedule = "@daily")
        @BatonTask(schedule = "@hourly")
        void work() {}
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of(BadCron.class, "minute"),
                Arguments.of(OneOff.class, "makes a one-off"),
                Arguments.of(Unresolved.class, "Could not resolve placeholder 'unset'"),
                Arguments.of(BadNumber.class, "shards: 'many' is not a whole number"),
                Arguments.of(OutOfRange.class, "weight: 0 must be from 1"),
                Arguments.of(NoPayload.class, "JSON for Long"),
                Arguments.of(TwoPayloads.class, "one payload"),
                Arguments.of(Generic.class, "put that in a record"),
                Arguments.of(Later.class, "asynchronous"),
                Arguments.of(SameHandler.class, "already declares a handler named 'work'"),
                Arguments.of(SameTask.class, "already declares a task named 'work'"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aBadDeclarationFailsTheStartAndNamesItsMethod(Class<?> bean, String why) {
        assertThatThrownBy(() -> start(Map.of(), bean))
                .rootCause()
                .hasMessageContaining(bean.getSimpleName() + ".work")
                .hasMessageContaining(why);
        assertThat(DB.count("SELECT COUNT(*) FROM baton_tasks")).isZero();
    }

    @Test
    void aBadPropertyFailsTheStart() {
        assertThatThrownBy(() -> start(Map.of("baton.threads", "0")))
                .hasStackTraceContaining("baton.* property is wrong: threads: 0");
    }

    @Test
    void aWebhooksFormatAndSecretReachTheNode() {
        assertThatThrownBy(() -> start(Map.of(
                        "baton.webhook", "http://127.0.0.1/hook",
                        "baton.webhook-format", "Slack",
                        "baton.webhook-secret", "key")))
                .hasStackTraceContaining("only dingtalk and feishu are signed, and the format is slack");
    }

    @Test
    void aBadWebhookIsNotRepeated() {
        assertThatThrownBy(() -> start(Map.of("baton.webhook", "http://127.0.0.1/a secret")))
                .hasStackTraceContaining("webhook: it is not a URL")
                .extracting(Throwables::getStackTrace, STRING)
                .doesNotContain("secret");
    }

    @Test
    void canBeTurnedOff() {
        start(Map.of("baton.enabled", "false"), BadCron.class);
        assertThat(context.getBeanNamesForType(BatonTemplate.class)).isEmpty();
        assertThat(context.getBeanNamesForType(NodeLifecycle.class)).isEmpty();
    }

    @Test
    void aClientRunsNothingAndRefusesAnotherDataSourcesTransaction() {
        start(Map.of("baton.client-only", "true"), Full.class);
        assertThat(context.getBeanNamesForType(NodeLifecycle.class)).isEmpty();
        BatonTemplate baton = context.getBean(BatonTemplate.class);
        DataSource other = DB.dataSource(1, "");
        assertThatThrownBy(() -> new TransactionTemplate(new DataSourceTransactionManager(other))
                        .executeWithoutResult(status -> baton.enqueue(Task.once("noop"))))
                .hasMessageContaining("not on Baton's data source");
        baton.enqueue(Task.once("noop"));
        assertThat(DB.count("SELECT COUNT(*) FROM baton_tasks")).isOne();
    }

    static class WithTransactions {
        @Bean
        DataSourceTransactionManager transactions(DataSource dataSource) {
            DataSourceTransactionManager manager = new DataSourceTransactionManager(dataSource);
            manager.setTransactionExecutionListeners(List.of(new TransactionExecutionListener() {}));
            return manager;
        }
    }

    @Test
    void listensToATransactionManagerBesideTheApplication() {
        start(Map.of("baton.client-only", true), WithTransactions.class);

        assertThat(context.getBean(DataSourceTransactionManager.class).getTransactionExecutionListeners())
                .hasSize(2)
                .hasAtLeastOneElementOfType(CommitWatcher.class);
    }

    @Test
    void everyOptionOfTheBuilderIsADescribedProperty() throws IOException {
        List<String> properties = Stream.of(BatonProperties.class.getRecordComponents())
                .map(component -> component.getName())
                .toList();
        JsonNode metadata =
                new ObjectMapper().readTree(new File("src/main/resources/META-INF/spring-configuration-metadata.json"));
        assertThat(metadata.get("properties").findValuesAsText("name"))
                .filteredOn(name -> !name.startsWith("baton.dashboard."))
                .containsExactlyElementsOf(properties.stream()
                        .map(name -> "baton." + DataObjectPropertyName.toDashedForm(name))
                        .toList());
        // The options attempts and backoff are properties below baton.handlers.NAME.
        List<String> options = Stream.concat(
                        properties.stream().filter(name -> !name.equals("handlers")),
                        Stream.of(BatonProperties.Handler.class.getRecordComponents())
                                .map(component -> component.getName()))
                .toList();
        assertThat(Stream.of(BatonBuilder.class.getMethods())
                        .filter(method -> method.getReturnType() == BatonBuilder.class)
                        .map(Method::getName)
                        .filter(name -> !options.contains(name) && !options.contains(name + "s")))
                .as("the options that take code, and so come from beans")
                .containsOnly("defaultQueue", "handler", "interceptor", "listener", "mapper", "pressure");
    }
}
