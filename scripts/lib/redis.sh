# shellcheck shell=bash

install_redis() {
  have redis-server || from_conda redis-server=8 || from_debian redis-server ||
    die "install Redis 7 or later (redis-server), or micromamba to have it installed for you"
}

# run_redis FOLDER PORT [ARG...]
run_redis() {
  local folder=$1 port=$2
  shift 2
  # A file of its own lets the server be a Sentinel, which rewrites its configuration.
  touch "$folder/redis.conf"
  exec redis-server "$folder/redis.conf" --bind 127.0.0.1 --port "$port" --dir "$folder" \
    --save '' --appendonly no --maxmemory-policy noeviction --set-proc-title no "$@"
}
