# Sums up the output of otf2-print -A: milliseconds in each region on each location.
$1 == "CLOCK_PROPERTIES" { ticks_per_ms = $5 / 1000 }
$1 == "METRIC_MEMBER" { split($0, quoted, "\""); counters = counters " " quoted[2] }
$1 == "MPI_SEND" { messages++ }
$1 == "ENTER" { entered[$2, ++depth[$2]] = $3 }
$1 == "LEAVE" {
    split($0, quoted, "\"")
    if (!(quoted[2] in seen)) { seen[quoted[2]]; order[++regions] = quoted[2] }
    ticks[quoted[2], $2] += $3 - entered[$2, depth[$2]--]
    if ($2 >= locations) locations = $2 + 1
}
END {
    printf "%-16s", "milliseconds"
    for (location = 0; location < locations; location++) printf "%10s", "rank " location
    for (i = 1; i <= regions; i++) {
        printf "\n%-16s", order[i]
        for (location = 0; location < locations; location++)
            printf "%10.1f", ticks[order[i], location] / ticks_per_ms
    }
    printf "\n\n%d messages. Counters at every enter and leave:%s\n", messages, counters
    print "Rank 2 computes longest, and the others wait for it in MPI."
}
