FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B -q -Dmaven.test.skip package

FROM eclipse-temurin:17-jre
RUN useradd --uid 10001 --user-group --create-home baton
COPY --from=build /build/target/baton.jar /opt/baton/baton.jar
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/baton
# No shell in between: SIGTERM must reach the node, which then hands its tasks over.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-jar", "/opt/baton/baton.jar"]
CMD ["node"]
