job "policies" {
  group "web" {
    count          = 3
    shutdown_delay = "0s"
    meta {
      tier = "front"
    }
    update {
      max_parallel      = 2
      health_check      = "task_states"
      min_healthy_time  = "0s"
      healthy_deadline  = "1m30s"
      progress_deadline = "1h"
      canary            = 1
      auto_promote      = true
      auto_revert       = true
      stagger           = "5s"
    }
    migrate {
      max_parallel     = 2
      health_check     = "task_states"
      min_healthy_time = "1s"
      healthy_deadline = "2m"
    }
    restart {
      attempts         = 5
      interval         = "10m"
      delay            = "500ms"
      mode             = "delay"
      render_templates = true
    }
    reschedule {
      attempts       = 3
      interval       = "2h"
      delay          = "10s"
      delay_function = "fibonacci"
      max_delay      = "5m"
      unlimited      = false
    }
    disconnect {
      lost_after = "6h"
      replace    = false
      reconcile  = "keep_original"
    }
    task "main" {
      driver = "docker"
      restart {
        attempts         = 0
        render_templates = false
      }
    }
  }
  group "edge" {
    count = 0
    disconnect {
      stop_on_client_after = "2m"
    }
    task "main" {
      driver = "exec"
    }
  }
}
