variable "greeting" {
  description = "What the page says."
  type        = string
}

variable "count" {
  description = "How many servers run."
  type        = number
  default     = 1

  validation {
    condition     = var.count >= 1
    error_message = "At least one server must run."
  }
}

variable "resources" {
  description = "What each task may use, in MHz and MB."
  type        = object({ cpu = number, memory = optional(number, 32) })
  default     = { cpu = 20 }
}

variable "check_schedule" {
  description = "When the page is looked at, in cron's notation. Without it, the pack has no such job."
  type        = string
  default     = null
}
