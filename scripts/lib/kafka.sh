# shellcheck shell=bash
# shellcheck disable=SC2154 # cache comes from install.sh; lib and small from scripts/servers

kafka_version=4.1.2
kafka_jars="$cache/kafka-$kafka_version/*"

have_java_17() { have java && [[ $(java --version 2>/dev/null) =~ ^[a-z]+\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)); }

install_kafka() {
  have_java_17 || from_conda openjdk=17 || from_debian default-jre-headless ||
    die "Kafka needs Java 17 or later: install it, or micromamba to have it installed for you"
  if [[ ! -e $cache/kafka-$kafka_version.done ]]; then
    have mvn || from_conda maven=3 || from_debian maven ||
      die "Kafka's jars come from Maven: install it, or micromamba to have it installed for you"
  fi
  cached "kafka-$kafka_version" fetch_kafka || die "could not fetch Kafka $kafka_version with Maven"
  cached "kafka-data-$kafka_version" format_kafka || die "could not format a data folder for Kafka"
}

fetch_kafka() {
  mvn --batch-mode --quiet --file "$lib/kafka-pom.xml" -Dkafka.version="$kafka_version" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$1"
}

# A formatted folder holds no port, so one serves as the template of every broker.
format_kafka() {
  kafka_settings "$1" 1 2 >"$1.properties" &&
    java -cp "$kafka_jars" kafka.tools.StorageTool format --cluster-id Zmxhc2hzYWxlLWxvY2FsAA --config "$1.properties"
}

# kafka_settings DATA PORT CONTROLLER_PORT
kafka_settings() {
  cat "$lib/kafka.properties"
  echo "log.dirs=$1"
  echo "listeners=PLAINTEXT://127.0.0.1:$2,CONTROLLER://127.0.0.1:$3"
  echo "controller.quorum.voters=1@127.0.0.1:$3"
}

# run_kafka FOLDER PORT [KEY=VALUE...]
run_kafka() {
  local folder=$1 port=$2 setting jvm=(-Xms256m -Xmx768m)
  shift 2
  if [[ $small ]]; then
    jvm=(-Xms128m -Xmx384m -XX:TieredStopAtLevel=1)
    # A killed broker cannot rejoin until its old session has run out.
    set -- broker.session.timeout.ms=4000 "$@"
  fi
  copy_once "$cache/kafka-data-$kafka_version" "$folder/data"
  # The template is node 1's. A node of a cluster needs its own number, and then makes its own folder id.
  for setting; do
    if [[ $setting == node.id=* ]] && ! grep -qxF "$setting" "$folder/data/meta.properties"; then
      { grep -vE '^(node|directory)\.id=' "$cache/kafka-data-$kafka_version/meta.properties"; echo "$setting"; } >"$folder/data/meta.properties"
    fi
  done
  {
    kafka_settings "$folder/data" "$port" "${FLASHSALE_SERVERS_KAFKA_CONTROLLER_PORT:-$((port + 1))}"
    printf '%s\n' "$@"
  } >"$folder/server.properties"
  exec java "${jvm[@]}" -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info \
    -Dorg.slf4j.simpleLogger.showDateTime=true -Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS \
    -cp "$kafka_jars" kafka.Kafka "$folder/server.properties"
}
