package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// cluster is a real one-node Slurm that belongs to one test.
type cluster struct {
	t         *testing.T
	dir, conf string
}

// The small MaxArraySize makes four shards take two arrays. Jobs of the
// partition `urgent` pre-empt those of `main`, which Slurm then only cancels.
const slurmConf = `ClusterName=test
SlurmctldHost=HOST(127.0.0.1)
SlurmctldPort=PORT1
SlurmdPort=PORT2
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=DIR/munge.sock
StateSaveLocation=DIR
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MaxArraySize=3
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=HOST NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP PriorityTier=1
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2
`

func startCluster(t *testing.T) *cluster {
	host := skipUnlessSlurmCanRun(t)
	dir, err := os.MkdirTemp("", "slurm") // munged wants a folder that all can enter
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	c := &cluster{t, dir, filepath.Join(dir, "slurm.conf")}
	t.Setenv("SLURM_CONF", c.conf)
	ports := freePorts(t)
	writeFile(t, dir, "slurm.conf", strings.NewReplacer("HOST", host, "DIR", dir, "PORT1", ports[0], "PORT2", ports[1]).Replace(slurmConf))
	if err := os.WriteFile(filepath.Join(dir, "munge.key"), []byte(rand.Text()+rand.Text()), 0o600); err != nil {
		t.Fatal(err)
	}
	c.daemon("munged", "-F", "--socket="+dir+"/munge.sock", "--key-file="+dir+"/munge.key", "--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	c.await("munged", func() bool { _, err := os.Stat(dir + "/munge.sock"); return err == nil })
	c.daemon("slurmctld", "-D", "-c")
	c.daemon("slurmd", "-D")
	c.await("the daemons to listen", func() bool { return c.listening(ports[0]) && c.listening(ports[1]) })
	c.await("an idle node", func() bool { return c.ask("sinfo", "-h", "-p", "main", "-o", "%t") == "idle" })
	t.Cleanup(func() {
		c.ask("scancel", "--user=root")
		c.drain()
	})
	return c
}

// skipUnlessSlurmCanRun returns the host's short name.
func skipUnlessSlurmCanRun(t *testing.T) string {
	for _, name := range []string{"slurmctld", "slurmd", "sbatch", "munged", "ss"} {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("%s is absent; .ci/slurm installs Slurm and runs this test", name)
		}
	}
	if os.Getenv("NEUROSWEEP_SLURM_TESTS") != "1" {
		t.Skip("starts Slurm's daemons as root; .ci/slurm runs it, with NEUROSWEEP_SLURM_TESTS=1")
	}
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	// The daemons bind to whatever the host's name resolves to.
	addresses, _ := net.DefaultResolver.LookupIP(t.Context(), "ip4", host)
	if len(addresses) == 0 || slices.ContainsFunc(addresses, func(ip net.IP) bool { return ip.String() != "127.0.0.1" }) {
		t.Fatalf("%s resolves to %v, so Slurm would not keep to 127.0.0.1; map the name to that in /etc/hosts", host, addresses)
	}
	if os.Geteuid() != 0 {
		t.Fatal("slurmd needs root")
	}
	return host
}

func freePorts(t *testing.T) (ports [2]string) {
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		_, ports[i], _ = net.SplitHostPort(listener.Addr().String())
	}
	return ports
}

// daemon runs a program until the test ends.
func (c *cluster) daemon(name string, args ...string) {
	log, err := os.Create(filepath.Join(c.dir, name+".log"))
	if err != nil {
		c.t.Fatal(err)
	}
	defer log.Close()
	ctx, stop := context.WithCancel(context.Background())
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = c.dir, log, log, 10*time.Second
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	c.t.Cleanup(func() {
		stop()
		_ = command.Wait()
		if text, _ := os.ReadFile(log.Name()); c.t.Failed() {
			c.t.Logf("%s:\n%s", name, text)
		}
	})
	if err := command.Start(); err != nil {
		c.t.Fatal(err)
	}
}

// listening fails the test if the port is open on anything but 127.0.0.1.
func (c *cluster) listening(port string) bool {
	sockets := c.ask("ss", "-Hltn", "sport = :"+port)
	for line := range strings.Lines(sockets) {
		if address := strings.Fields(line)[3]; address != "127.0.0.1:"+port {
			c.t.Fatalf("Slurm listens on %s", address)
		}
	}
	return sockets != ""
}

func (c *cluster) ask(name string, args ...string) string {
	c.t.Helper()
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (c *cluster) await(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// drain waits for an empty queue, and spares requeued tasks their two-minute hold.
func (c *cluster) drain() {
	c.t.Helper()
	c.await("an empty queue", func() bool {
		queue := c.ask("squeue", "-h", "-r", "-o", "%i %r")
		for line := range strings.Lines(queue) {
			if fields := strings.Fields(line); fields[1] == "BeginTime" {
				_ = exec.Command("scontrol", "update", "JobId="+fields[0], "StartTime=now").Run() // it may just have started
			}
		}
		return queue == ""
	})
}

// field is one of the things that scontrol shows of a job.
func (c *cluster) field(job, name string) string {
	_, rest, _ := strings.Cut(c.ask("scontrol", "-o", "show", "job", job), fmt.Sprintf(" %s=", name))
	value, _, _ := strings.Cut(rest, " ")
	return value
}
