# shellcheck shell=bash
# Finds or installs a MySQL server for scripts/mysql.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/baton
# Packages put the server where a user who is not root has no PATH.
PATH=$PATH:/usr/local/sbin:/usr/sbin

has_docker() { docker info >/dev/null 2>&1; }

install_with_conda() {
  local version=$1 prefix=$2 tool
  for tool in micromamba mamba conda; do
    has "$tool" || continue
    say "Installing MySQL $version into $prefix with $tool. This happens once."
    mkdir -p "$cache"
    # Outlives an installation that was interrupted.
    touch "$prefix.incomplete"
    rm -rf "$prefix"
    "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "mysql-server=$version" >&2 </dev/null && rm "$prefix.incomplete" && return
  done
  return 1
}

# Unpacked, not installed: that needs no root, and leaves the PATH, and so the default server, as it was.
unpack_mariadb() (
  has apt-get || exit 1
  say "Unpacking the system's MariaDB packages into $cache/mariadb. This happens once."
  mkdir -p "$cache" && work=$(mktemp -d "$cache/unpacking.XXXXXX") && cd "$work" || exit 1
  trap 'rm -rf "$work"' EXIT
  { printf '%s\n' mariadb-server-core mariadb-client-core
    apt-get install --simulate --no-install-recommends mariadb-server-core mariadb-client-core |
      awk '$1 == "Inst" { print $2 }'
  } | sort -u | xargs apt-get download -qq >&2 || exit 1
  for package in *.deb; do dpkg -x "$package" root || exit 1; done
  mv root "$cache/mariadb"
)

offer_system_package() {
  local install answer
  if has brew; then install='brew install mariadb'
  elif has apt-get; then install='sudo apt-get install mariadb-server-core mariadb-client-core'
  elif has dnf; then install='sudo dnf install mariadb-server'
  elif has pacman; then install='sudo pacman -S mariadb'
  else return 1
  fi
  [ "$(id -u)" != 0 ] || install=${install#sudo }
  say "There is no MySQL server here. This would install one: $install"
  [ -t 0 ] && read -r -p 'Run it now? [y/N] ' answer || return 1
  case $answer in [yY]*) $install >&2 ;; *) return 1 ;; esac
}

on_path() { command -v mariadbd || command -v mysqld; }

image() { has_docker && echo "docker://$1"; }

mysql_server() {
  local prefix=$cache/mysql-$1
  if { [ -x "$prefix/bin/mysqld" ] && [ ! -e "$prefix.incomplete" ]; } || install_with_conda "$1" "$prefix"; then
    echo "$prefix/bin/mysqld"
  else
    image "mysql:$1"
  fi
}

mariadb_server() {
  local server=$cache/mariadb/usr/sbin/mariadbd
  if [ -x "$server" ] || unpack_mariadb; then echo "$server"; else image mariadb:10.11; fi
}

# Prints the server's path, or docker://IMAGE.
find_server() {
  local kind
  kind=$(printf %s "${BATON_TEST_SERVER:-}" | tr -d '[:space:]' | tr '[:upper:]' '[:lower:]')
  case $kind in
    '') on_path || mysql_server 8.4 || { offer_system_package && on_path; } ||
      die 'No MySQL server: start Docker, put mysqld or mariadbd on the PATH, or install micromamba.' ;;
    8.0 | 8.4 | 9) mysql_server "$kind" ||
      die "Could not get MySQL $kind. That takes micromamba, mamba, conda or Docker." ;;
    mariadb) command -v mariadbd || mariadb_server || { offer_system_package && command -v mariadbd; } ||
      die 'Could not get MariaDB. Put mariadbd on the PATH, or start Docker.' ;;
    *) say "Unknown server '$kind': choose 8.0, 8.4, 9 or mariadb."; exit 2 ;;
  esac
}
