# MySQL and any number of nodes:
#
#   export BATON_PASSWORD=$(openssl rand -hex 16)
#   docker compose up --detach --scale node=3
#   docker compose run --rm node status
#   docker compose port mysql 3306      # where to connect, as user baton

services:
  mysql:
    image: mysql:8.4
    command: --max-connections=500
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: ${BATON_SCHEMA:-baton}
      MYSQL_USER: baton
      MYSQL_PASSWORD: ${BATON_PASSWORD:?choose a password for the database}
    ports:
      # A free port, on loopback.
      - 127.0.0.1::3306
    volumes:
      - data:/var/lib/mysql
    healthcheck:
      # Over TCP, because the server that runs during initialisation answers on its socket alone.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 2s
      retries: 90

  node:
    build: .
    # Reaps what shell tasks leave behind.
    init: true
    environment:
      BATON_URL: jdbc:mysql://mysql:3306/${BATON_SCHEMA:-baton}
      BATON_USER: baton
      BATON_PASSWORD: ${BATON_PASSWORD:?choose a password for the database}
    depends_on:
      mysql:
        condition: service_healthy
    # Longer than the 25 s for which a stopping node lets runs finish.
    stop_grace_period: 35s

volumes:
  data:
